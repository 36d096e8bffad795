struct tensor {
  size_t rank, dims[64], bytes, old_bytes;
  char *data, *old_data;
};
