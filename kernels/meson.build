# Compiled once for each instruction set.
kernel_sources = files(
  'argmax_pooling.c',
  'binary.c',
  'convert.c',
  'depthwise.c',
  'elementwise.c',
  'endings.c',
  'mobile_block.c',
  'movement.c',
  'normalization.c',
  'peak.c',
  'pooling.c',
  'reduction.c',
  'resize.c',
  'rope.c',
  'packing.c',
  'plain_row.c',
  'static_panels.c',
  'strip.c',
)

# So are these, with the `interleaving_flags` below.
interleaved_sources = files('attention.c', 'softmax.c', 'unary.c')

# Kernels that gain from an instruction set's extension (int8 dot products, byte permutes). They are compiled for
# the extensions as well, which borrow every other kernel from their base.
extension_sources = files(
  'blockwise.c',
  'depthwise_codes.c',
  'ending_tiles.c',
  'folding.c',
  'lookup.c',
  'matmul.c',
  'row.c',
  'strip_codes.c',
)

# What Python sees through cffi, in dependency order: plain declarations and integer constants only.
interface_headers = files(
  'executor.h',
  'tape.h',
  'format.h',
  'loops.h',
  'pixels.h',

  'convert.h',
  'depthwise.h',
  'elementwise.h',
  'movement.h',
  'pooling.h',
  'reduction.h',
  'resize.h',
  'rope.h',
  'softmax.h',
  'matmul.h',
  'static_panels.h',
  'attention.h',
  'mobile_block.h',
)

cc = meson.get_compiler('c')
if cc.get_argument_syntax() != 'gcc'
  error('The kernels use vector extensions: build them with gcc or clang.')
endif

# A multiply and an add are fused only where a kernel says so, which keeps results the same in a loop's
# body and in its tail.
common_flags = ['-ffp-contract=off', '-fno-math-errno', '-fno-strict-aliasing']

# The kernels are vectorized and specialized by hand, so the rest of -O3 only makes them slow to compile.
is_release = get_option('optimization') == '3'
if is_release
  common_flags += ['-O2', '-fno-tree-vectorize', cc.get_supported_arguments('-fpeel-loops')]
endif

# gcc for x86 leaves independent chains of operations one after the other. Interleaving them speeds up
# polynomials, but would make the matrix products spill.
interleaving_flags = cc.get_id() == 'gcc' ? ['-fschedule-insns', '-fsched-pressure'] : []

isas = {'portable': {'flags': []}}
if host_machine.cpu_family() == 'x86_64'
  avx2 = ['-mavx2', '-mfma', '-mf16c', '-mbmi2']
  avx512 = avx2 + ['-mavx512f', '-mavx512bw', '-mavx512dq', '-mavx512vl']
  isas += {
    'avx2': {'flags': avx2},
    'avx512': {'flags': avx512},
    'avx512vnni': {'flags': avx512 + ['-mavx512vnni', '-mavx512vbmi'], 'base': 'avx512'},
  }
elif host_machine.cpu_family() == 'aarch64' and host_machine.endian() == 'little'
  isas += {
    'neon': {'flags': []},
    'neondot': {'flags': ['-march=armv8.2-a+dotprod'], 'base': 'neon'},
  }
endif

# Where there are better kernels, few processors are left that run the portable ones.
if is_release and isas.keys().length() > 1
  isas += {'portable': {'flags': ['-O1']}}
endif

isa_libraries = []
foreach name, isa : isas
  base = isa.get('base', name)
  flags = common_flags + isa['flags'] + [f'-DISA=@name@', f'-DBASE_ISA=@base@', f'-DISA_HEADER="vector/@base@.h"']
  if base.startswith('avx') and cc.get_id() == 'gcc' and cc.compiles(
    '#include "kernel.h"',
    args: flags + ['-DFEW_INTRINSICS', '-Werror=implicit-function-declaration'],
    include_directories: include_directories('.'),
    name: f'@name@ with few intrinsics',
  )
    flags += '-DFEW_INTRINSICS'
  endif
  isa_libraries += static_library(
    name,
    'constants.c',
    extension_sources,
    base == name ? kernel_sources : [],
    c_args: flags,
    gnu_symbol_visibility: 'hidden',
  )
  if base == name
    isa_libraries += static_library(
      f'@name@_unary',
      interleaved_sources,
      c_args: flags + interleaving_flags,
      gnu_symbol_visibility: 'hidden',
    )
  endif
endforeach

engine_sources = files('cpu.c', 'executor.c', 'tape.c', 'thread_pool.c')

subdir('xnn_conform_kernels')
