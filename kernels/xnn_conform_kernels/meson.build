# The Python package that holds the compiled library. It is complete in the build directory too, so
# putting BUILD/kernels on PYTHONPATH overrides an installed one.
package_dir = python.get_install_dir() / 'xnn_conform_kernels'

shared_library(
  'kernels',
  engine_sources,
  link_whole: isa_libraries,
  dependencies: [dependency('threads'), cc.find_library('m', required: false)],
  name_suffix: 'so',
  install: true,
  install_dir: package_dir,
)

custom_target(
  input: ['generate.py', interface_headers],
  output: '__init__.py',
  command: [python, '@INPUT@', '@OUTPUT@'],
  install: true,
  install_dir: package_dir,
  install_tag: 'python-runtime',
)
