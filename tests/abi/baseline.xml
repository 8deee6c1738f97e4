<abi-corpus version='2.1' soname='libinterop.so.1'>
  <elf-function-symbols>
    <elf-symbol name='interop_backend_check' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_backend_name' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_add_deleter' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_create' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_from_dlpack' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_from_dlpack_legacy' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_get_access' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_get_element_size' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_get_host' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_get_size' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_make_from_host' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_map' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_region' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_release' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_retain' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_set_name' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_to_dlpack' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_to_dlpack_legacy' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_unmap' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_view' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_callback_set_message' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_context_create' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_context_get_attachment' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_context_get_backend' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_context_get_devices' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_context_release' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_context_retain' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_context_set_attachment' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_buffer_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_buffer_get_native_v2' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_buffer_make_from_native_v2' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_context_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_context_get_native_v2' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_context_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_device_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_device_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_event_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_event_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_kernel_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_kernel_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_platform_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_platform_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_program_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_program_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_queue_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_queue_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_device_from_dlpack' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_device_get_backend' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_device_get_default_context' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_device_get_info' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_device_get_platform' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_device_is_same_hardware' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_device_list' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_device_select' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_device_select_for_rank' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_device_to_dlpack' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_dlpack_layout_get_span' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_event_get_backend' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_event_get_context' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_event_get_elapsed' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_event_query' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_event_release' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_event_retain' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_event_wait' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_event_wait_for' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_graph_is_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_graph_release' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_graph_retain' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_kernel_create' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_kernel_get_backend' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_kernel_get_context' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_kernel_get_max_group_size' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_kernel_get_name' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_kernel_get_parameter_type' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_kernel_release' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_kernel_retain' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_last_error' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_buffer_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_buffer_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_context_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_context_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_device_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_device_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_event_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_event_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_kernel_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_kernel_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_platform_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_platform_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_program_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_program_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_queue_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_level_zero_queue_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_buffer_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_buffer_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_context_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_context_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_device_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_device_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_event_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_event_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_kernel_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_kernel_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_platform_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_platform_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_program_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_program_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_queue_get_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_queue_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_platform_get_backend' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_platform_get_devices' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_platform_get_name' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_platform_list' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_program_create' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_program_get_backend' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_program_get_binary' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_program_get_build_log' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_program_get_context' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_program_release' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_program_retain' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_begin_recording' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_clear_error' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_copy' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_copy_box' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_create' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_depend_on' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_end_recording' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_fill' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_flush' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_from_dlpack_stream' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_get_attachment' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_get_backend' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_get_context' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_get_device' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_get_route' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_host_task' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_is_recording' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_launch' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_native_command' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_read' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_record_event' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_release' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_replay' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_retain' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_set_attachment' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_to_dlpack_stream' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_wait' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_write' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_range_round_up' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_route_name' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_source_check' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_status_name' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_version' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='backends.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <enum-decl name='interop_backend' id='3ac67f5a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='INTEROP_BACKEND_NONE' value='0'/>
      <enumerator name='INTEROP_BACKEND_CUDA' value='1'/>
      <enumerator name='INTEROP_BACKEND_OPENCL' value='2'/>
      <enumerator name='INTEROP_BACKEND_LEVEL_ZERO' value='3'/>
    </enum-decl>
    <typedef-decl name='interop_backend' type-id='3ac67f5a' id='68b4e4ce'/>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <function-decl name='interop_backend_name' mangled-name='interop_backend_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_backend_name@@INTEROP_1.0'>
      <parameter type-id='68b4e4ce'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='error.c' language='LANG_C11'>
    <enum-decl name='interop_status' id='e4f517e8'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='INTEROP_OK' value='0'/>
      <enumerator name='INTEROP_ERROR_INVALID_ARGUMENT' value='1'/>
      <enumerator name='INTEROP_ERROR_BACKEND_MISMATCH' value='2'/>
      <enumerator name='INTEROP_ERROR_CONTEXT_MISMATCH' value='3'/>
      <enumerator name='INTEROP_ERROR_UNAVAILABLE' value='4'/>
      <enumerator name='INTEROP_ERROR_UNSUPPORTED' value='5'/>
      <enumerator name='INTEROP_ERROR_OUT_OF_MEMORY' value='6'/>
      <enumerator name='INTEROP_ERROR_BUILD' value='7'/>
      <enumerator name='INTEROP_ERROR_DRIVER' value='8'/>
      <enumerator name='INTEROP_ERROR_CALLBACK' value='9'/>
      <enumerator name='INTEROP_ERROR_INVALID_STATE' value='10'/>
    </enum-decl>
    <type-decl name='long int' size-in-bits='64' id='95e97e5e'/>
    <class-decl name='interop_error' size-in-bits='192' is-struct='yes' visibility='default' id='b0b4a26b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='status' type-id='97ea7804' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='backend' type-id='68b4e4ce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='native_code' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='message' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int64_t' type-id='95e97e5e' id='0c9942d2'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='interop_error' type-id='b0b4a26b' id='272c913c'/>
    <typedef-decl name='interop_status' type-id='e4f517e8' id='97ea7804'/>
    <qualified-type-def type-id='272c913c' const='yes' id='19fdddcc'/>
    <pointer-type-def type-id='19fdddcc' size-in-bits='64' id='d0a45112'/>
    <function-decl name='interop_last_error' mangled-name='interop_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_last_error@@INTEROP_1.0'>
      <return type-id='d0a45112'/>
    </function-decl>
    <function-decl name='interop_status_name' mangled-name='interop_status_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_status_name@@INTEROP_1.0'>
      <parameter type-id='97ea7804'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='process.c' language='LANG_C11'>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <function-decl name='interop_version' mangled-name='interop_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_version@@INTEROP_1.0'>
      <return type-id='8f92235e'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='cuda.c' language='LANG_C11'>
    <typedef-decl name='CUdeviceptr' type-id='20113d6d' id='7ab6f7cc'/>
    <typedef-decl name='CUdeviceptr_v2' type-id='f0981eec' id='20113d6d'/>
    <type-decl name='unsigned long long int' size-in-bits='64' id='f0981eec'/>
    <pointer-type-def type-id='7ab6f7cc' size-in-bits='64' id='325ee00f'/>
    <function-decl name='interop_cuda_context_get_native' mangled-name='interop_cuda_context_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_context_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_buffer_get_native' mangled-name='interop_cuda_buffer_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_buffer_get_native@@INTEROP_1.0'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='325ee00f'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='buffer.c' language='LANG_C11'>
    <typedef-decl name='size_t' type-id='f0981eed' id='b59d7dce'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eed'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='interop_buffer_create' mangled-name='interop_buffer_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_create@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_buffer_make_from_host' mangled-name='interop_buffer_make_from_host' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_make_from_host@@INTEROP_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_buffer_view' mangled-name='interop_buffer_view' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_view@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_buffer_region' mangled-name='interop_buffer_region' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_region@@INTEROP_1.1'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_buffer_set_name' mangled-name='interop_buffer_set_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_set_name@@INTEROP_1.1'>
      <parameter type-id='80f4b756'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_buffer_retain' mangled-name='interop_buffer_retain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_retain@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_buffer_release' mangled-name='interop_buffer_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_release@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_buffer_get_size' mangled-name='interop_buffer_get_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_get_size@@INTEROP_1.0'>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='interop_buffer_get_element_size' mangled-name='interop_buffer_get_element_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_get_element_size@@INTEROP_1.0'>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='interop_buffer_get_access' mangled-name='interop_buffer_get_access' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_get_access@@INTEROP_1.0'>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='interop_buffer_add_deleter' mangled-name='interop_buffer_add_deleter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_add_deleter@@INTEROP_1.0'>
      <parameter type-id='b7f9d8e6'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='callback.c' language='LANG_C11'>
    <type-decl name='int' size-in-bits='32' id='95e97e5f'/>
    <class-decl name='interop_arg' size-in-bits='192' is-struct='yes' visibility='default' id='56485821'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='access' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='interop_callback' size-in-bits='256' is-struct='yes' visibility='default' id='35e2f79c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='run' type-id='b9b212f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='closure' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='closure_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='destroy' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='interop_arg' type-id='56485821' id='12e0f00a'/>
    <typedef-decl name='interop_callback' type-id='35e2f79c' id='6878029d'/>
    <qualified-type-def type-id='12e0f00a' const='yes' id='f733b49a'/>
    <pointer-type-def type-id='f733b49a' size-in-bits='64' id='d6657110'/>
    <qualified-type-def type-id='6878029d' const='yes' id='28517ded'/>
    <pointer-type-def type-id='28517ded' size-in-bits='64' id='3f490045'/>
    <pointer-type-def type-id='9efbfb11' size-in-bits='64' id='b9b212f5'/>
    <function-decl name='interop_queue_native_command' mangled-name='interop_queue_native_command' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_native_command@@INTEROP_1.0'>
      <parameter type-id='3f490045'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='d6657110'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_host_task' mangled-name='interop_queue_host_task' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_host_task@@INTEROP_1.0'>
      <parameter type-id='3f490045'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='d6657110'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_callback_set_message' mangled-name='interop_callback_set_message' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_callback_set_message@@INTEROP_1.1'>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-type size-in-bits='64' id='9efbfb11'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='event.c' language='LANG_C11'>
    <function-decl name='interop_queue_record_event' mangled-name='interop_queue_record_event' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_record_event@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_event_retain' mangled-name='interop_event_retain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_event_retain@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_event_release' mangled-name='interop_event_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_event_release@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_event_get_backend' mangled-name='interop_event_get_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_event_get_backend@@INTEROP_1.0'>
      <return type-id='68b4e4ce'/>
    </function-decl>
    <function-decl name='interop_event_get_context' mangled-name='interop_event_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_event_get_context@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='event_wait.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <typedef-decl name='__uint64_t' type-id='f0981eed' id='8910171f'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <pointer-type-def type-id='c894953d' size-in-bits='64' id='d8e6b335'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <function-decl name='interop_queue_depend_on' mangled-name='interop_queue_depend_on' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_depend_on@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_event_query' mangled-name='interop_event_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_event_query@@INTEROP_1.0'>
      <parameter type-id='d8e6b335'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_event_wait' mangled-name='interop_event_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_event_wait@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_event_wait_for' mangled-name='interop_event_wait_for' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_event_wait_for@@INTEROP_1.1'>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='d8e6b335'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_event_get_elapsed' mangled-name='interop_event_get_elapsed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_event_get_elapsed@@INTEROP_1.0'>
      <parameter type-id='cb785ebf'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='graph.c' language='LANG_C11'>
    <function-decl name='interop_queue_begin_recording' mangled-name='interop_queue_begin_recording' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_begin_recording@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_is_recording' mangled-name='interop_queue_is_recording' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_is_recording@@INTEROP_1.1'>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='interop_queue_end_recording' mangled-name='interop_queue_end_recording' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_end_recording@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_replay' mangled-name='interop_queue_replay' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_replay@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_graph_is_native' mangled-name='interop_graph_is_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_graph_is_native@@INTEROP_1.0'>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='interop_graph_retain' mangled-name='interop_graph_retain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_graph_retain@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_graph_release' mangled-name='interop_graph_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_graph_release@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='launch.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='b59d7dce' size-in-bits='192' id='3160e158'>
      <subrange length='3' type-id='f0981eed' id='56f209d2'/>
    </array-type-def>
    <class-decl name='interop_range' size-in-bits='448' is-struct='yes' visibility='default' id='4fbfe098'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='dimensions' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='global' type-id='3160e158' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='group' type-id='3160e158' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='interop_range' type-id='4fbfe098' id='db2531c7'/>
    <qualified-type-def type-id='db2531c7' const='yes' id='fde5ad17'/>
    <pointer-type-def type-id='fde5ad17' size-in-bits='64' id='ed8fb707'/>
    <pointer-type-def type-id='db2531c7' size-in-bits='64' id='3f12c46e'/>
    <function-decl name='interop_range_round_up' mangled-name='interop_range_round_up' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_range_round_up@@INTEROP_1.0'>
      <parameter type-id='3f12c46e'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_launch' mangled-name='interop_queue_launch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_launch@@INTEROP_1.0'>
      <parameter type-id='ed8fb707'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='d6657110'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lend.c' language='LANG_C11'>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <function-decl name='interop_buffer_get_host' mangled-name='interop_buffer_get_host' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_get_host@@INTEROP_1.0'>
      <parameter type-id='63e171df'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='map.c' language='LANG_C11'>
    <function-decl name='interop_buffer_map' mangled-name='interop_buffer_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_map@@INTEROP_1.1'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='63e171df'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_buffer_unmap' mangled-name='interop_buffer_unmap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_unmap@@INTEROP_1.1'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='queue.c' language='LANG_C11'>
    <function-decl name='interop_queue_create' mangled-name='interop_queue_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_create@@INTEROP_1.0'>
      <parameter type-id='8f92235e'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_retain' mangled-name='interop_queue_retain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_retain@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_queue_release' mangled-name='interop_queue_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_release@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_queue_get_backend' mangled-name='interop_queue_get_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_get_backend@@INTEROP_1.0'>
      <return type-id='68b4e4ce'/>
    </function-decl>
    <function-decl name='interop_queue_get_context' mangled-name='interop_queue_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_get_context@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_queue_get_device' mangled-name='interop_queue_get_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_get_device@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_queue_set_attachment' mangled-name='interop_queue_set_attachment' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_set_attachment@@INTEROP_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b7f9d8e6'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_get_attachment' mangled-name='interop_queue_get_attachment' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_get_attachment@@INTEROP_1.0'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='transfer.c' language='LANG_C11'>
    <class-decl name='interop_box' size-in-bits='192' is-struct='yes' visibility='default' id='d0796704'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='offset' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='row_pitch' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='slice_pitch' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='interop_box' type-id='d0796704' id='d83b7787'/>
    <qualified-type-def type-id='d83b7787' const='yes' id='9a635297'/>
    <pointer-type-def type-id='9a635297' size-in-bits='64' id='c75b3f87'/>
    <qualified-type-def type-id='b59d7dce' const='yes' id='d0fa5dde'/>
    <pointer-type-def type-id='d0fa5dde' size-in-bits='64' id='ee21e71c'/>
    <function-decl name='interop_queue_write' mangled-name='interop_queue_write' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_write@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_read' mangled-name='interop_queue_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_read@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_copy' mangled-name='interop_queue_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_copy@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_copy_box' mangled-name='interop_queue_copy_box' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_copy_box@@INTEROP_1.1'>
      <parameter type-id='c75b3f87'/>
      <parameter type-id='c75b3f87'/>
      <parameter type-id='ee21e71c'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_fill' mangled-name='interop_queue_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_fill@@INTEROP_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='wait.c' language='LANG_C11'>
    <function-decl name='interop_queue_flush' mangled-name='interop_queue_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_flush@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_wait' mangled-name='interop_queue_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_wait@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_clear_error' mangled-name='interop_queue_clear_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_clear_error@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='device.c' language='LANG_C11'>
    <enum-decl name='interop_device_kind' id='76108443'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='INTEROP_DEVICE_OTHER' value='0'/>
      <enumerator name='INTEROP_DEVICE_CPU' value='1'/>
      <enumerator name='INTEROP_DEVICE_GPU' value='2'/>
    </enum-decl>
    <class-decl name='interop_device_info' size-in-bits='1216' is-struct='yes' visibility='default' id='5d7ab3da'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='selector' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pci_address' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='backend' type-id='68b4e4ce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='kind' type-id='2089dbf7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='index' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='compute_units' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='memory_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='max_buffer_size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='local_memory_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='max_group_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='max_group_shape' type-id='3160e158' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='view_alignment' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='uuid' type-id='fa9986a5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='vendor' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='driver_version' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='subgroup_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='has_fp64' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1160'>
        <var-decl name='has_fp16' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1168'>
        <var-decl name='shares_host_memory' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='interop_device_info' type-id='5d7ab3da' id='001c71b1'/>
    <typedef-decl name='interop_device_kind' type-id='76108443' id='2089dbf7'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='128' id='fa9986a5'>
      <subrange length='16' type-id='f0981eed' id='848d0938'/>
    </array-type-def>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <qualified-type-def type-id='001c71b1' const='yes' id='5fe0d921'/>
    <pointer-type-def type-id='5fe0d921' size-in-bits='64' id='f9f5ac51'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <function-decl name='interop_backend_check' mangled-name='interop_backend_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_backend_check@@INTEROP_1.0'>
      <parameter type-id='68b4e4ce'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_device_list' mangled-name='interop_device_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_device_list@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_platform_get_devices' mangled-name='interop_platform_get_devices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_platform_get_devices@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_platform_list' mangled-name='interop_platform_list' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_platform_list@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_platform_get_backend' mangled-name='interop_platform_get_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_platform_get_backend@@INTEROP_1.0'>
      <return type-id='68b4e4ce'/>
    </function-decl>
    <function-decl name='interop_platform_get_name' mangled-name='interop_platform_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_platform_get_name@@INTEROP_1.0'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='interop_device_get_info' mangled-name='interop_device_get_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_device_get_info@@INTEROP_1.0'>
      <return type-id='f9f5ac51'/>
    </function-decl>
    <function-decl name='interop_device_get_backend' mangled-name='interop_device_get_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_device_get_backend@@INTEROP_1.0'>
      <return type-id='68b4e4ce'/>
    </function-decl>
    <function-decl name='interop_device_get_platform' mangled-name='interop_device_get_platform' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_device_get_platform@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_device_is_same_hardware' mangled-name='interop_device_is_same_hardware' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_device_is_same_hardware@@INTEROP_1.0'>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='selector.c' language='LANG_C11'>
    <function-decl name='interop_device_select' mangled-name='interop_device_select' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_device_select@@INTEROP_1.0'>
      <parameter type-id='80f4b756'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_device_select_for_rank' mangled-name='interop_device_select_for_rank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_device_select_for_rank@@INTEROP_1.0'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='placement.c' language='LANG_C11'>
    <enum-decl name='interop_route' id='382e531f'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='INTEROP_ROUTE_SAME_MEMORY' value='0'/>
      <enumerator name='INTEROP_ROUTE_SHARED' value='1'/>
      <enumerator name='INTEROP_ROUTE_DEVICE_COPY' value='2'/>
      <enumerator name='INTEROP_ROUTE_PEER_COPY' value='3'/>
      <enumerator name='INTEROP_ROUTE_STAGED' value='4'/>
    </enum-decl>
    <typedef-decl name='interop_route' type-id='382e531f' id='3fd5b23b'/>
    <pointer-type-def type-id='3fd5b23b' size-in-bits='64' id='8063cae6'/>
    <function-decl name='interop_queue_get_route' mangled-name='interop_queue_get_route' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_get_route@@INTEROP_1.0'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8063cae6'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_route_name' mangled-name='interop_route_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_route_name@@INTEROP_1.0'>
      <parameter type-id='3fd5b23b'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='binary.c' language='LANG_C11'>
    <function-decl name='interop_program_get_binary' mangled-name='interop_program_get_binary' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_program_get_binary@@INTEROP_1.1'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='check.c' language='LANG_C11'>
    <enum-decl name='interop_format' id='184ee8b5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='INTEROP_FORMAT_PORTABLE' value='1'/>
      <enumerator name='INTEROP_FORMAT_OPENCL_C' value='2'/>
      <enumerator name='INTEROP_FORMAT_CUDA_C' value='3'/>
      <enumerator name='INTEROP_FORMAT_SPIRV' value='4'/>
      <enumerator name='INTEROP_FORMAT_NATIVE' value='5'/>
    </enum-decl>
    <typedef-decl name='interop_format' type-id='184ee8b5' id='d8634c39'/>
    <function-decl name='interop_source_check' mangled-name='interop_source_check' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_source_check@@INTEROP_1.1'>
      <parameter type-id='68b4e4ce'/>
      <parameter type-id='d8634c39'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='context.c' language='LANG_C11'>
    <function-decl name='interop_context_create' mangled-name='interop_context_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_context_create@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_device_get_default_context' mangled-name='interop_device_get_default_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_device_get_default_context@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_context_retain' mangled-name='interop_context_retain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_context_retain@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_context_release' mangled-name='interop_context_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_context_release@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_context_get_backend' mangled-name='interop_context_get_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_context_get_backend@@INTEROP_1.0'>
      <return type-id='68b4e4ce'/>
    </function-decl>
    <function-decl name='interop_context_get_devices' mangled-name='interop_context_get_devices' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_context_get_devices@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_context_set_attachment' mangled-name='interop_context_set_attachment' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_context_set_attachment@@INTEROP_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b7f9d8e6'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_context_get_attachment' mangled-name='interop_context_get_attachment' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_context_get_attachment@@INTEROP_1.0'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='kernel.c' language='LANG_C11'>
    <function-decl name='interop_kernel_create' mangled-name='interop_kernel_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_kernel_create@@INTEROP_1.0'>
      <parameter type-id='80f4b756'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_kernel_retain' mangled-name='interop_kernel_retain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_kernel_retain@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_kernel_release' mangled-name='interop_kernel_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_kernel_release@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_kernel_get_backend' mangled-name='interop_kernel_get_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_kernel_get_backend@@INTEROP_1.0'>
      <return type-id='68b4e4ce'/>
    </function-decl>
    <function-decl name='interop_kernel_get_context' mangled-name='interop_kernel_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_kernel_get_context@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_kernel_get_name' mangled-name='interop_kernel_get_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_kernel_get_name@@INTEROP_1.0'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='interop_kernel_get_max_group_size' mangled-name='interop_kernel_get_max_group_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_kernel_get_max_group_size@@INTEROP_1.0'>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='interop_kernel_get_parameter_type' mangled-name='interop_kernel_get_parameter_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_kernel_get_parameter_type@@INTEROP_1.1'>
      <parameter type-id='b59d7dce'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='program.c' language='LANG_C11'>
    <function-decl name='interop_program_create' mangled-name='interop_program_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_program_create@@INTEROP_1.0'>
      <parameter type-id='d8634c39'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='80f4b756'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_program_retain' mangled-name='interop_program_retain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_program_retain@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_program_release' mangled-name='interop_program_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_program_release@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_program_get_backend' mangled-name='interop_program_get_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_program_get_backend@@INTEROP_1.0'>
      <return type-id='68b4e4ce'/>
    </function-decl>
    <function-decl name='interop_program_get_context' mangled-name='interop_program_get_context' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_program_get_context@@INTEROP_1.0'>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='interop_program_get_build_log' mangled-name='interop_program_get_build_log' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_program_get_build_log@@INTEROP_1.0'>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='cuda.c' language='LANG_C11'>
    <enum-decl name='interop_ownership' id='a6395473'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='INTEROP_BORROW' value='0'/>
      <enumerator name='INTEROP_TRANSFER' value='1'/>
    </enum-decl>
    <typedef-decl name='CUdevice' type-id='449afd06' id='69ff4552'/>
    <typedef-decl name='CUdevice_v1' type-id='95e97e5f' id='449afd06'/>
    <typedef-decl name='interop_ownership' type-id='a6395473' id='8a817f5f'/>
    <pointer-type-def type-id='69ff4552' size-in-bits='64' id='6c4dc1bb'/>
    <qualified-type-def type-id='69ff4552' const='yes' id='3de460a2'/>
    <pointer-type-def type-id='3de460a2' size-in-bits='64' id='f683f618'/>
    <function-decl name='interop_cuda_platform_get_native' mangled-name='interop_cuda_platform_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_platform_get_native@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='6c4dc1bb'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_platform_make_from_native' mangled-name='interop_cuda_platform_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_platform_make_from_native@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='f683f618'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_device_get_native' mangled-name='interop_cuda_device_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_device_get_native@@INTEROP_1.0'>
      <parameter type-id='6c4dc1bb'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_device_make_from_native' mangled-name='interop_cuda_device_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_device_make_from_native@@INTEROP_1.0'>
      <parameter type-id='69ff4552'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_context_get_native_v2' mangled-name='interop_cuda_context_get_native_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_context_get_native_v2@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_context_make_from_native' mangled-name='interop_cuda_context_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_context_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_queue_get_native' mangled-name='interop_cuda_queue_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_queue_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_queue_make_from_native' mangled-name='interop_cuda_queue_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_queue_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_event_get_native' mangled-name='interop_cuda_event_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_event_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_event_make_from_native' mangled-name='interop_cuda_event_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_event_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_buffer_get_native_v2' mangled-name='interop_cuda_buffer_get_native_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_buffer_get_native_v2@@INTEROP_1.0'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_buffer_make_from_native_v2' mangled-name='interop_cuda_buffer_make_from_native_v2' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_buffer_make_from_native_v2@@INTEROP_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_program_get_native' mangled-name='interop_cuda_program_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_program_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_program_make_from_native' mangled-name='interop_cuda_program_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_program_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_kernel_get_native' mangled-name='interop_cuda_kernel_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_kernel_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_kernel_make_from_native' mangled-name='interop_cuda_kernel_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_kernel_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='dlpack_export.c' language='LANG_C11'>
    <class-decl name='interop_dlpack_layout' size-in-bits='192' is-struct='yes' visibility='default' id='9f2e44e1'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='code' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='8'>
        <var-decl name='bits' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='16'>
        <var-decl name='lanes' type-id='149c6638' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='dimensions' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='shape' type-id='505bed1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='strides' type-id='505bed1a' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5f' id='33f57a65'/>
    <typedef-decl name='__uint16_t' type-id='f0981eee' id='253c2d2a'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='interop_dlpack_layout' type-id='9f2e44e1' id='3bb4f392'/>
    <typedef-decl name='uint16_t' type-id='253c2d2a' id='149c6638'/>
    <type-decl name='unsigned short int' size-in-bits='16' id='f0981eee'/>
    <qualified-type-def type-id='9da381c4' const='yes' id='f07b7694'/>
    <pointer-type-def type-id='f07b7694' size-in-bits='64' id='505bed1a'/>
    <qualified-type-def type-id='3bb4f392' const='yes' id='b9f8d962'/>
    <pointer-type-def type-id='b9f8d962' size-in-bits='64' id='0abe0c58'/>
    <function-decl name='interop_dlpack_layout_get_span' mangled-name='interop_dlpack_layout_get_span' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_dlpack_layout_get_span@@INTEROP_1.0'>
      <parameter type-id='0abe0c58'/>
      <parameter type-id='78c01427'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_buffer_to_dlpack' mangled-name='interop_buffer_to_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_to_dlpack@@INTEROP_1.0'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='0abe0c58'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_buffer_to_dlpack_legacy' mangled-name='interop_buffer_to_dlpack_legacy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_to_dlpack_legacy@@INTEROP_1.0'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='0abe0c58'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='dlpack_import.c' language='LANG_C11'>
    <function-decl name='interop_buffer_from_dlpack' mangled-name='interop_buffer_from_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_from_dlpack@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_buffer_from_dlpack_legacy' mangled-name='interop_buffer_from_dlpack_legacy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_from_dlpack_legacy@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='dlpack_protocol.c' language='LANG_C11'>
    <pointer-type-def type-id='3ff5601b' size-in-bits='64' id='4aafb922'/>
    <function-decl name='interop_device_from_dlpack' mangled-name='interop_device_from_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_device_from_dlpack@@INTEROP_1.0'>
      <parameter type-id='3ff5601b'/>
      <parameter type-id='3ff5601b'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_device_to_dlpack' mangled-name='interop_device_to_dlpack' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_device_to_dlpack@@INTEROP_1.0'>
      <parameter type-id='4aafb922'/>
      <parameter type-id='4aafb922'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_from_dlpack_stream' mangled-name='interop_queue_from_dlpack_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_from_dlpack_stream@@INTEROP_1.0'>
      <parameter type-id='9da381c4'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_to_dlpack_stream' mangled-name='interop_queue_to_dlpack_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_to_dlpack_stream@@INTEROP_1.0'>
      <parameter type-id='cb785ebf'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='level_zero.c' language='LANG_C11'>
    <class-decl name='interop_level_zero_queue' size-in-bits='192' is-struct='yes' visibility='default' id='d9607daa'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='ordinal' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='interop_level_zero_queue' type-id='d9607daa' id='d9fd325b'/>
    <qualified-type-def type-id='d9fd325b' const='yes' id='c322fe6b'/>
    <pointer-type-def type-id='c322fe6b' size-in-bits='64' id='71164053'/>
    <pointer-type-def type-id='d9fd325b' size-in-bits='64' id='a71935f8'/>
    <function-decl name='interop_level_zero_platform_get_native' mangled-name='interop_level_zero_platform_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_platform_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_platform_make_from_native' mangled-name='interop_level_zero_platform_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_platform_make_from_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_device_get_native' mangled-name='interop_level_zero_device_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_device_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_device_make_from_native' mangled-name='interop_level_zero_device_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_device_make_from_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_context_get_native' mangled-name='interop_level_zero_context_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_context_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_context_make_from_native' mangled-name='interop_level_zero_context_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_context_make_from_native@@INTEROP_1.0'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_queue_get_native' mangled-name='interop_level_zero_queue_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_queue_get_native@@INTEROP_1.0'>
      <parameter type-id='a71935f8'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_queue_make_from_native' mangled-name='interop_level_zero_queue_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_queue_make_from_native@@INTEROP_1.0'>
      <parameter type-id='71164053'/>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_event_get_native' mangled-name='interop_level_zero_event_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_event_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_event_make_from_native' mangled-name='interop_level_zero_event_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_event_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_program_get_native' mangled-name='interop_level_zero_program_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_program_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_program_make_from_native' mangled-name='interop_level_zero_program_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_program_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_kernel_get_native' mangled-name='interop_level_zero_kernel_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_kernel_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_kernel_make_from_native' mangled-name='interop_level_zero_kernel_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_kernel_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='level_zero_buffer.c' language='LANG_C11'>
    <function-decl name='interop_level_zero_buffer_get_native' mangled-name='interop_level_zero_buffer_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_buffer_get_native@@INTEROP_1.0'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='63e171df'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_level_zero_buffer_make_from_native' mangled-name='interop_level_zero_buffer_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_level_zero_buffer_make_from_native@@INTEROP_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='opencl.c' language='LANG_C11'>
    <function-decl name='interop_opencl_platform_get_native' mangled-name='interop_opencl_platform_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_platform_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_platform_make_from_native' mangled-name='interop_opencl_platform_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_platform_make_from_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_device_get_native' mangled-name='interop_opencl_device_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_device_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_device_make_from_native' mangled-name='interop_opencl_device_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_device_make_from_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_context_get_native' mangled-name='interop_opencl_context_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_context_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_context_make_from_native' mangled-name='interop_opencl_context_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_context_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_queue_get_native' mangled-name='interop_opencl_queue_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_queue_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_queue_make_from_native' mangled-name='interop_opencl_queue_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_queue_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_event_get_native' mangled-name='interop_opencl_event_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_event_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_event_make_from_native' mangled-name='interop_opencl_event_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_event_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_buffer_get_native' mangled-name='interop_opencl_buffer_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_buffer_get_native@@INTEROP_1.0'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_buffer_make_from_native' mangled-name='interop_opencl_buffer_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_buffer_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_program_get_native' mangled-name='interop_opencl_program_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_program_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_program_make_from_native' mangled-name='interop_opencl_program_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_program_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_kernel_get_native' mangled-name='interop_opencl_kernel_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_kernel_get_native@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_kernel_make_from_native' mangled-name='interop_opencl_kernel_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_kernel_make_from_native@@INTEROP_1.0'>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
