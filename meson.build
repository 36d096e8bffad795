project(
  'xnn-conform',
  'c',
  meson_version: '>=1.2',
  default_options: ['c_std=c11', 'buildtype=release', 'warning_level=2'],
)

python = import('python').find_installation(pure: false)

subdir('kernels')

# On another system, XNNPACK is tested through a runner on a device.
if host_machine.system() == 'linux'
  # Zig links an unwinder only on request.
  unwinder = cc.has_function('_Unwind_Backtrace') ? [] : ['-lunwind']
  executable(
    'xnn-conform-runner',
    'xnn_conform/isolation/runner/runner.c',
    c_args: ['-DRUNNER_LINKED=0', '-funwind-tables'],
    link_args: unwinder,
    dependencies: [dependency('dl'), dependency('threads')],
    export_dynamic: true,
    install: true,
    install_dir: python.get_install_dir() / 'xnn_conform/isolation/runner',
  )
endif

shared_module(
  'caller',
  'xnn_conform/xnnpack/caller/caller.c',
  c_args: '-D_POSIX_C_SOURCE=200809L',
  name_prefix: 'lib',
  name_suffix: 'so',
  dependencies: dependency('threads'),
  install: true,
  install_dir: python.get_install_dir() / 'xnn_conform/xnnpack/caller',
)

caches = run_command(
  python,
  '-c', 'import glob; print(*glob.glob("**/__pycache__", root_dir="xnn_conform", recursive=True))',
  check: true,
).stdout().split()
install_subdir('xnn_conform', install_dir: python.get_install_dir(), exclude_directories: caches)
python.install_sources('pytest_xnn_conform.py')
