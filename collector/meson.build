ring_sources = files('ring.c')

# Only the toolkit's headers are needed: CUPTI itself is loaded at run time.
toolkit_roots = [get_option('toolkit_root')]
if toolkit_roots == ['']
  toolkit_roots = run_command('sh', '-c', 'printf "%s\\n" "$CUDA_HOME" "$CUDA_PATH"',
                              check: true).stdout().split('\n')
  nvcc_on_path = find_program('nvcc', required: false)
  if nvcc_on_path.found()
    toolkit_roots += fs.parent(fs.parent(nvcc_on_path.full_path()))
  endif
  toolkit_roots += ['/usr/local/cuda', '/opt/cuda', '/usr']
endif

cupti_headers_dep = dependency('', required: false)
nvcc = find_program('', required: false)
foreach root : get_option('cuda').disabled() ? [] : toolkit_roots
  header_args = []
  foreach folder : ['include', 'extras/CUPTI/include',
                    'targets' / host_machine.cpu_family() + '-linux/include']
    if root not in ['', '/usr'] and fs.is_dir(root / folder)
      header_args += ['-isystem', root / folder]
    endif
  endforeach
  # The third overhead record came with 12.4, the oldest version that Warpline works with.
  if root != '' and cc.has_header('nvtx3/nvToolsExt.h', args: header_args) and cc.has_type(
      'CUpti_ActivityOverhead3', prefix: '#include <cupti.h>', args: header_args)
    cupti_headers_dep = declare_dependency(compile_args: header_args)
    nvcc = find_program(root / 'bin' / 'nvcc', required: false)
    break
  endif
endforeach
can_record = get_option('cuda').require(cupti_headers_dep.found(),
  error_message: 'no CUDA Toolkit 12.4 or later, with CUPTI and NVTX, was found; set -Dtoolkit_root',
).allowed()
# nvcc refuses a host compiler that it does not know, which must not fail the whole build.
if nvcc.found() and run_command(nvcc, '-x', 'cu', '-E', '/dev/null', '-o', '/dev/null',
                                check: false).returncode() != 0
  warning('nvcc does not work here, so the CUDA examples are not built')
  nvcc = find_program('', required: false)
endif
# Every GPU that CUDA 13 supports can compile this architecture's PTX.
nvcc_command = [nvcc, '-O2', '-g', '-lineinfo', '-arch=sm_75', '-gencode=arch=compute_90,code=sm_90',
                '@INPUT@', '-o', '@OUTPUT@', '-ldl']
summary('Recording (CUDA Toolkit)', can_record, bool_yn: true)

if can_record
  subdir('inject')
endif
subdir('ingest')
subdir('remote')
subdir('host')
