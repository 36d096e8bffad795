enum { MARGIN = 256, MARK = 0x4F };
