<abi-corpus version='2.1' soname='libinterop.so.1'>
  <elf-function-symbols>
    <elf-symbol name='interop_backend_check' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_backend_name' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_add_deleter' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_create' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_export' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_from_dlpack' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_from_dlpack_legacy' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_get_access' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_get_element_size' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_get_host' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_get_size' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_buffer_import' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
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
    <elf-symbol name='interop_cuda_graph_get_native' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_cuda_graph_make_from_native' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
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
    <elf-symbol name='interop_opencl_buffer_get_pointer' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_buffer_has_pointer' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_buffer_make_from_native' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_opencl_buffer_make_from_pointer' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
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
    <elf-symbol name='interop_queue_begin_recording_with' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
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
    <elf-symbol name='interop_queue_signal_semaphore' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_to_dlpack_stream' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_wait' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_wait_semaphore' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_queue_write' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_range_round_up' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_route_name' version='INTEROP_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_semaphore_import' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_semaphore_release' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='interop_semaphore_retain' version='INTEROP_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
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
  <abi-instr address-size='64' path='external.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='320' id='36c46961'>
      <subrange length='40' type-id='f0981eed' id='8f80b239'/>
    </array-type-def>
    <enum-decl name='interop_format' id='184ee8b5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='INTEROP_FORMAT_PORTABLE' value='1'/>
      <enumerator name='INTEROP_FORMAT_OPENCL_C' value='2'/>
      <enumerator name='INTEROP_FORMAT_CUDA_C' value='3'/>
      <enumerator name='INTEROP_FORMAT_SPIRV' value='4'/>
      <enumerator name='INTEROP_FORMAT_NATIVE' value='5'/>
    </enum-decl>
    <enum-decl name='lock_rank' id='ef0e1206'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='RANK_QUEUE' value='1'/>
      <enumerator name='RANK_SWEEP' value='2'/>
      <enumerator name='RANK_STORAGE' value='3'/>
      <enumerator name='RANK_QUEUE_SET' value='4'/>
      <enumerator name='RANK_GRAPH' value='5'/>
      <enumerator name='RANK_SLICES' value='6'/>
      <enumerator name='RANK_CHANNEL' value='7'/>
      <enumerator name='RANK_STAGING' value='8'/>
      <enumerator name='RANK_LINKS' value='9'/>
      <enumerator name='RANK_DISCOVERY' value='10'/>
      <enumerator name='RANK_DEFAULT_CONTEXTS' value='11'/>
      <enumerator name='RANK_POOL' value='12'/>
      <enumerator name='RANK_NATIVE_LIST' value='13'/>
      <enumerator name='RANK_NATIVE_KERNEL' value='14'/>
      <enumerator name='RANK_BACKEND' value='15'/>
      <enumerator name='RANK_LEAF' value='16'/>
    </enum-decl>
    <enum-decl name='memory_kind' id='4fa30bc6'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='MEMORY_DEVICE' value='0'/>
      <enumerator name='MEMORY_PINNED' value='1'/>
      <enumerator name='MEMORY_MANAGED' value='2'/>
      <enumerator name='MEMORY_SHAREABLE' value='3'/>
      <enumerator name='MEMORY_IMPORTED' value='4'/>
      <enumerator name='MEMORY_STAGING' value='5'/>
    </enum-decl>
    <enum-decl name='precision' id='0a80ba3c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='PRECISION_USUAL' value='0'/>
      <enumerator name='PRECISION_FUSED' value='1'/>
      <enumerator name='PRECISION_FAST' value='2'/>
    </enum-decl>
    <array-type-def dimensions='1' type-id='4ea37d19' size-in-bits='256' id='c32bba7b'>
      <subrange length='2' type-id='f0981eed' id='52efc4ef'/>
    </array-type-def>
    <type-decl name='short int' size-in-bits='16' id='95e97e60'/>
    <array-type-def dimensions='1' type-id='b59d7dce' size-in-bits='192' id='3160e158'>
      <subrange length='3' type-id='f0981eed' id='56f209d2'/>
    </array-type-def>
    <class-decl name='__pthread_internal_list' size-in-bits='128' is-struct='yes' visibility='default' id='0e01899c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='__prev' type-id='4d98cd5a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='__next' type-id='4d98cd5a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__pthread_mutex_s' size-in-bits='320' is-struct='yes' visibility='default' id='4c734837'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='__lock' type-id='95e97e5f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='__count' type-id='f0981eeb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='__owner' type-id='95e97e5f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='__nusers' type-id='f0981eeb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='__kind' type-id='95e97e5f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='__spins' type-id='95e97e60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='176'>
        <var-decl name='__elision' type-id='95e97e60' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='__list' type-id='518fb49c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='backend' size-in-bits='4224' is-struct='yes' visibility='default' id='5a10b027'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='id' type-id='68b4e4ce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='memory_spans_context' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='40'>
        <var-decl name='markers_cross_contexts' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='48'>
        <var-decl name='counts_references' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='56'>
        <var-decl name='chooses_groups' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='local_is_implicit' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='72'>
        <var-decl name='has_pool' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='80'>
        <var-decl name='unloads_in_flight' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='88'>
        <var-decl name='memory_is_handle' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='discover' type-id='87e74733' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='context_create' type-id='2b1c7b1e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='context_destroy' type-id='096cfab5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='context_run' type-id='4f6450f8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='place_is_lost' type-id='78fd81c8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='stream_create' type-id='e7f0dfdd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='stream_destroy' type-id='3ad25948' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='stream_describe' type-id='e7f0dfdd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='stream_flush' type-id='e7f0dfdd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='stream_finish' type-id='e7f0dfdd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='stream_is_idle' type-id='6fd3342a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='stream_fence' type-id='e7f0dfdd' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='stream_tidy' type-id='3ad25948' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='stream_wait' type-id='2457ca95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='stream_recover' type-id='2201beba' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='marker_record' type-id='24ebd0d7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='marker_query' type-id='02272a99' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='marker_wait' type-id='5fec44f3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='marker_elapsed' type-id='6d4dfaa5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='marker_destroy' type-id='320c2a1a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='marker_renew' type-id='2457ca95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='memory_allocate' type-id='f22f1298' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='memory_free' type-id='1631543b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='memory_describe' type-id='6967dc73' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1664'>
        <var-decl name='memory_retain' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1728'>
        <var-decl name='address_describe' type-id='6967dc73' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='memory_trim' type-id='e62e13cf' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='memory_slice' type-id='60d0ec47' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='slice_destroy' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='memory_export' type-id='9a1751ac' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='memory_import' type-id='0cd1a2e0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='memory_hand_over' type-id='bfde8609' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='memory_is_retained' type-id='0bec2760' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='semaphore_import' type-id='6413939a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='semaphore_enqueue' type-id='99caf2a2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='semaphore_destroy' type-id='a67b0330' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2432'>
        <var-decl name='memory_map' type-id='1b408be3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2496'>
        <var-decl name='memory_unmap' type-id='297a0685' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2560'>
        <var-decl name='memory_allocate_on_host' type-id='e390f654' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2624'>
        <var-decl name='host_is_pageable' type-id='98ea0768' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2688'>
        <var-decl name='host_pin' type-id='d377b72b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2752'>
        <var-decl name='reaches_peer' type-id='78d5b4da' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2816'>
        <var-decl name='write' type-id='f620010b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2880'>
        <var-decl name='read' type-id='66b3a003' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2944'>
        <var-decl name='copy' type-id='5c08987f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3008'>
        <var-decl name='copy_box' type-id='07a01bf1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3072'>
        <var-decl name='fill' type-id='9be1d94b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3136'>
        <var-decl name='launch' type-id='cb9acdb9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3200'>
        <var-decl name='launch_check' type-id='0670c9f1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3264'>
        <var-decl name='transfer_blocks' type-id='92113c29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3328'>
        <var-decl name='module_build' type-id='01e117c7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3392'>
        <var-decl name='module_destroy' type-id='d6f1846c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3456'>
        <var-decl name='module_get_binary' type-id='aeddda10' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3520'>
        <var-decl name='source_check' type-id='9ae3ec29' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3584'>
        <var-decl name='function_create' type-id='d185a63c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3648'>
        <var-decl name='function_describe' type-id='f4878165' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3712'>
        <var-decl name='function_destroy' type-id='5eb03768' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3776'>
        <var-decl name='stream_is_capturing' type-id='d474f911' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3840'>
        <var-decl name='capture_hold' type-id='36d73e3a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3904'>
        <var-decl name='place_finish' type-id='c26b8804' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3968'>
        <var-decl name='graph_record' type-id='ec1a5c85' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4032'>
        <var-decl name='graph_launch' type-id='37a5dd21' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4096'>
        <var-decl name='graph_add_to_capture' type-id='37a5dd21' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='4160'>
        <var-decl name='graph_destroy' type-id='08dfa883' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='box' size-in-bits='448' is-struct='yes' visibility='default' id='e8e3e2aa'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='width' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='rows' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='slices' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='to' type-id='5dcfc1d5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='from' type-id='5dcfc1d5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='checkpoint' size-in-bits='128' is-struct='yes' visibility='default' id='12c332b7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='marker' type-id='58b64c87' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sequence' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='context_claim' size-in-bits='256' is-struct='yes' visibility='default' id='2e407fb3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='link' type-id='e7f43f72' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='release' type-id='365171d0' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='function' size-in-bits='1024' is-struct='yes' visibility='default' id='059e6231'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='module' type-id='efc8cc9a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='natives' type-id='63e171df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='owned' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='handle_lock' type-id='ba348bb8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='described' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='parameter_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='parameters' type-id='1fa4ee4e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='max_group_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='required_group' type-id='3160e158' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='static_local_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='packed_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='awaits_predecessor' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='graph_step' size-in-bits='1056' is-struct='yes' visibility='default' id='de5151b2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='after' type-id='388e96b8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='heap_node' size-in-bits='192' is-struct='yes' visibility='default' id='dada8a84'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='left' type-id='5c264552' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='right' type-id='5c264552' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='key' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='interop_external_memory' size-in-bits='384' is-struct='yes' visibility='default' id='6b66e676'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='descriptor' type-id='95e97e5f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='allocation_size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='offset' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='device_uuid' type-id='fa9986a5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='interop_semaphore' size-in-bits='3648' is-struct='yes' visibility='default' id='916c68b3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='lifetime' type-id='f110bc16' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='import' type-id='011244e5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='launchers' type-id='c91058ae' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2496'>
        <var-decl name='release' type-id='f9eae542' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3392'>
        <var-decl name='claim' type-id='2e407fb3' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='launch' size-in-bits='832' is-struct='yes' visibility='default' id='db373a1e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='function' type-id='6e4a81d9' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='native' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='dimensions' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='global' type-id='3160e158' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='group' type-id='3160e158' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='args' type-id='d6657110' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='local_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='is_empty' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='776'>
        <var-decl name='is_uncaptured' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='784'>
        <var-decl name='follows_launch' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='launchers' size-in-bits='2048' is-struct='yes' visibility='default' id='c91058ae'>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='borrowers_left' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='lock' type-id='da3713da' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='queues' type-id='b1f4e5c2' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='lifetime' size-in-bits='256' is-struct='yes' visibility='default' id='f110bc16'>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='end' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='next_deferred' type-id='f764658c' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='lock' size-in-bits='448' is-struct='yes' visibility='default' id='da3713da'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='mutex' type-id='7a6844eb' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='rank' type-id='ef0e1206' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='highest' type-id='ef0e1206' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='taken_before' type-id='ba348bb8' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='loss' size-in-bits='256' is-struct='yes' visibility='default' id='c20e4ba2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='next' type-id='279dec90' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='first' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='last' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='failure' type-id='90f63381' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='marker' size-in-bits='256' is-struct='yes' visibility='default' id='21ab28bf'>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='place' type-id='ff3206e2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='native' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='timed' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='200'>
        <var-decl name='host_only' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='memory' size-in-bits='640' is-struct='yes' visibility='default' id='943f9676'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='place' type-id='ff3206e2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='kind' type-id='4fa30bc6' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='owned' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='168'>
        <var-decl name='stays_acquired' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='176'>
        <var-decl name='stream_ordered' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='184'>
        <var-decl name='is_confined' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='address_kind' type-id='b96825af' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='native' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='host' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='detail' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='source' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='pinner' type-id='ff3206e2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='backing' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='module' size-in-bits='448' is-struct='yes' visibility='default' id='29476915'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='places' type-id='ff3206e2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='place_count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='natives' type-id='63e171df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='owned' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='log' type-id='26a90f95' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='parameter' size-in-bits='96' is-struct='yes' visibility='default' id='a92d0578'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='kinds' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='offset' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='pending_release' size-in-bits='896' is-struct='yes' visibility='default' id='f9eae542'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='steps' type-id='a6319d51' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='runs_user_code' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='72'>
        <var-decl name='writes_back' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='80'>
        <var-decl name='is_waiting' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='point' type-id='4ea37d19' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='checkpoint' type-id='12c332b7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='node' type-id='dada8a84' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='link' type-id='e7f43f73' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='ticket' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='last_queue' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='released_by' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='runner' type-id='eaa32e2f' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='pitches' size-in-bits='128' is-struct='yes' visibility='default' id='5dcfc1d5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='row' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='slice' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='place' size-in-bits='384' is-struct='yes' visibility='default' id='7839dfe4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='backend' type-id='ce77854a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='native' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='generation' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='point' size-in-bits='128' is-struct='yes' visibility='default' id='4ea37d19'>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='sequence' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='point_set' size-in-bits='448' is-struct='yes' visibility='default' id='b1f4e5c2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='items' type-id='95952a61' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='capacity' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='few' type-id='c32bba7b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='recording' size-in-bits='320' is-struct='yes' visibility='default' id='fd7530b4'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='count' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='steps' type-id='760dbe77' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='issue' type-id='510db0a1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='has_branches' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='264'>
        <var-decl name='has_callbacks' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='272'>
        <var-decl name='may_capture' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='release_steps' size-in-bits='192' is-struct='yes' visibility='default' id='c70cabfe'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='next_point' type-id='5988c2e3' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='free_resources' type-id='2276bf2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='finish' type-id='2276bf2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='semaphore' size-in-bits='192' is-struct='yes' visibility='default' id='011244e5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='place' type-id='ff3206e2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='native' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='is_timeline' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='source' size-in-bits='512' is-struct='yes' visibility='default' id='64489b10'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='format' type-id='d8634c39' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='code' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='options' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='users_options' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='precision' type-id='0a80ba3c' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='has_designators' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='added_lines' type-id='b59d7dce' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='added_bytes' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='span' size-in-bits='128' is-struct='yes' visibility='default' id='f33cd739'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='memory' type-id='09ef3a4f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='offset' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='stream' size-in-bits='384' is-struct='yes' visibility='default' id='e284aebd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='place' type-id='ff3206e2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='native' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='doubts' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='owned' type-id='c894953d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='296'>
        <var-decl name='waits_by_marker' type-id='c894953d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='transfer' size-in-bits='256' is-struct='yes' visibility='default' id='5deeb7be'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='to' type-id='09ef3a4f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='from' type-id='09ef3a4f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='host' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__1' size-in-bits='128' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f72'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='le_next' type-id='54dd2a13' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='le_prev' type-id='d12977bb' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='__anonymous_struct__' size-in-bits='64' is-struct='yes' is-anonymous='yes' visibility='default' id='e7f43f73'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='stqe_next' type-id='365171d0' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__pthread_list_t' type-id='0e01899c' id='518fb49c'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='interop_external_memory' type-id='6b66e676' id='54a49195'/>
    <typedef-decl name='interop_format' type-id='184ee8b5' id='d8634c39'/>
    <typedef-decl name='interop_semaphore' type-id='916c68b3' id='56f74784'/>
    <typedef-decl name='pthread_mutex_t' type-id='70681f9b' id='7a6844eb'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <typedef-decl name='user_function' type-id='9efbfb11' id='0094ffd8'/>
    <array-type-def dimensions='1' type-id='8f92235e' size-in-bits='1024' id='388e96b8'>
      <subrange length='32' type-id='f0981eed' id='ae5bde82'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='b96825af' size-in-bits='128' id='fa9986a5'>
      <subrange length='16' type-id='f0981eed' id='848d0938'/>
    </array-type-def>
    <union-decl name='pthread_mutex_t' size-in-bits='320' naming-typedef-id='7a6844eb' visibility='default' id='70681f9b'>
      <data-member access='public'>
        <var-decl name='__data' type-id='4c734837' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='__size' type-id='36c46961' visibility='default'/>
      </data-member>
      <data-member access='public'>
        <var-decl name='__align' type-id='95e97e5e' visibility='default'/>
      </data-member>
    </union-decl>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <pointer-type-def type-id='0e01899c' size-in-bits='64' id='4d98cd5a'/>
    <pointer-type-def type-id='931cb03e' size-in-bits='64' id='78fd81c8'/>
    <pointer-type-def type-id='90542f30' size-in-bits='64' id='78d5b4da'/>
    <pointer-type-def type-id='5dca0c9e' size-in-bits='64' id='98ea0768'/>
    <pointer-type-def type-id='88c92fdd' size-in-bits='64' id='d474f911'/>
    <pointer-type-def type-id='6ef5c15d' size-in-bits='64' id='92113c29'/>
    <pointer-type-def type-id='31bc2f6f' size-in-bits='64' id='5988c2e3'/>
    <pointer-type-def type-id='c7a4e287' size-in-bits='64' id='d377b72b'/>
    <pointer-type-def type-id='51c77858' size-in-bits='64' id='6fd3342a'/>
    <pointer-type-def type-id='9b3b543e' size-in-bits='64' id='0bec2760'/>
    <pointer-type-def type-id='a84c031d' size-in-bits='64' id='26a90f95'/>
    <qualified-type-def type-id='5a10b027' const='yes' id='4cdd5be4'/>
    <pointer-type-def type-id='4cdd5be4' size-in-bits='64' id='ce77854a'/>
    <qualified-type-def type-id='e8e3e2aa' const='yes' id='03dc6435'/>
    <pointer-type-def type-id='03dc6435' size-in-bits='64' id='32f19ccd'/>
    <qualified-type-def type-id='de5151b2' const='yes' id='d46dee27'/>
    <pointer-type-def type-id='d46dee27' size-in-bits='64' id='760dbe77'/>
    <qualified-type-def type-id='54a49195' const='yes' id='32ee9c05'/>
    <pointer-type-def type-id='32ee9c05' size-in-bits='64' id='5c9fddfd'/>
    <qualified-type-def type-id='db373a1e' const='yes' id='f418b817'/>
    <pointer-type-def type-id='f418b817' size-in-bits='64' id='7fea0807'/>
    <qualified-type-def type-id='943f9676' const='yes' id='727949ff'/>
    <pointer-type-def type-id='727949ff' size-in-bits='64' id='09ef3a4f'/>
    <qualified-type-def type-id='29476915' const='yes' id='14c4c914'/>
    <pointer-type-def type-id='14c4c914' size-in-bits='64' id='efc8cc9a'/>
    <qualified-type-def type-id='7839dfe4' const='yes' id='626bb777'/>
    <pointer-type-def type-id='626bb777' size-in-bits='64' id='4c91a767'/>
    <qualified-type-def type-id='fd7530b4' const='yes' id='188543e7'/>
    <pointer-type-def type-id='188543e7' size-in-bits='64' id='66c9bbb7'/>
    <qualified-type-def type-id='c70cabfe' const='yes' id='702fc421'/>
    <pointer-type-def type-id='702fc421' size-in-bits='64' id='a6319d51'/>
    <qualified-type-def type-id='011244e5' const='yes' id='78e0188e'/>
    <pointer-type-def type-id='78e0188e' size-in-bits='64' id='ecc6ca2c'/>
    <qualified-type-def type-id='64489b10' const='yes' id='f47fed89'/>
    <pointer-type-def type-id='f47fed89' size-in-bits='64' id='88631799'/>
    <qualified-type-def type-id='e284aebd' const='yes' id='29136fa4'/>
    <pointer-type-def type-id='29136fa4' size-in-bits='64' id='37989c8a'/>
    <qualified-type-def type-id='5deeb7be' const='yes' id='3b88651f'/>
    <pointer-type-def type-id='3b88651f' size-in-bits='64' id='ecb7526f'/>
    <pointer-type-def type-id='2e407fb3' size-in-bits='64' id='54dd2a13'/>
    <pointer-type-def type-id='54dd2a13' size-in-bits='64' id='d12977bb'/>
    <pointer-type-def type-id='99d7fe49' size-in-bits='64' id='90f63381'/>
    <pointer-type-def type-id='059e6231' size-in-bits='64' id='6e4a81d9'/>
    <pointer-type-def type-id='dada8a84' size-in-bits='64' id='5c264552'/>
    <pointer-type-def type-id='03efea76' size-in-bits='64' id='4f6450f8'/>
    <pointer-type-def type-id='95e97e5f' size-in-bits='64' id='7292109c'/>
    <pointer-type-def type-id='54a49195' size-in-bits='64' id='9a33039c'/>
    <pointer-type-def type-id='56f74784' size-in-bits='64' id='c7a7d533'/>
    <pointer-type-def type-id='f110bc16' size-in-bits='64' id='f764658c'/>
    <pointer-type-def type-id='da3713da' size-in-bits='64' id='ba348bb8'/>
    <pointer-type-def type-id='c20e4ba2' size-in-bits='64' id='279dec90'/>
    <pointer-type-def type-id='279dec90' size-in-bits='64' id='179ba8ce'/>
    <pointer-type-def type-id='21ab28bf' size-in-bits='64' id='58b64c87'/>
    <pointer-type-def type-id='58b64c87' size-in-bits='64' id='53fab457'/>
    <pointer-type-def type-id='943f9676' size-in-bits='64' id='c04732cc'/>
    <pointer-type-def type-id='29476915' size-in-bits='64' id='2730d015'/>
    <pointer-type-def type-id='a92d0578' size-in-bits='64' id='1fa4ee4e'/>
    <pointer-type-def type-id='f9eae542' size-in-bits='64' id='365171d0'/>
    <pointer-type-def type-id='7839dfe4' size-in-bits='64' id='ff3206e2'/>
    <pointer-type-def type-id='4ea37d19' size-in-bits='64' id='95952a61'/>
    <pointer-type-def type-id='011244e5' size-in-bits='64' id='a965a5b5'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='e284aebd' size-in-bits='64' id='8b69135d'/>
    <pointer-type-def type-id='6a81bca2' size-in-bits='64' id='9a1751ac'/>
    <pointer-type-def type-id='869b916e' size-in-bits='64' id='aeddda10'/>
    <pointer-type-def type-id='c93ea42d' size-in-bits='64' id='0670c9f1'/>
    <pointer-type-def type-id='05f165e5' size-in-bits='64' id='9ae3ec29'/>
    <pointer-type-def type-id='82f58d57' size-in-bits='64' id='6967dc73'/>
    <pointer-type-def type-id='6eedfcb9' size-in-bits='64' id='f4878165'/>
    <pointer-type-def type-id='feccd332' size-in-bits='64' id='d185a63c'/>
    <pointer-type-def type-id='c3473997' size-in-bits='64' id='5fec44f3'/>
    <pointer-type-def type-id='be8fe1cd' size-in-bits='64' id='02272a99'/>
    <pointer-type-def type-id='0bb82501' size-in-bits='64' id='6d4dfaa5'/>
    <pointer-type-def type-id='2b265a32' size-in-bits='64' id='e390f654'/>
    <pointer-type-def type-id='35296aae' size-in-bits='64' id='0cd1a2e0'/>
    <pointer-type-def type-id='a012f256' size-in-bits='64' id='f22f1298'/>
    <pointer-type-def type-id='e6978ca3' size-in-bits='64' id='01e117c7'/>
    <pointer-type-def type-id='58b1cd6a' size-in-bits='64' id='c26b8804'/>
    <pointer-type-def type-id='eb29a71c' size-in-bits='64' id='2b1c7b1e'/>
    <pointer-type-def type-id='a1270928' size-in-bits='64' id='6413939a'/>
    <pointer-type-def type-id='372fe2cf' size-in-bits='64' id='87e74733'/>
    <pointer-type-def type-id='f46f0539' size-in-bits='64' id='e7f0dfdd'/>
    <pointer-type-def type-id='cef3e933' size-in-bits='64' id='24ebd0d7'/>
    <pointer-type-def type-id='e1fd0ecd' size-in-bits='64' id='cb9acdb9'/>
    <pointer-type-def type-id='e7ffdaa5' size-in-bits='64' id='bfde8609'/>
    <pointer-type-def type-id='e27b8a41' size-in-bits='64' id='297a0685'/>
    <pointer-type-def type-id='e1cb6859' size-in-bits='64' id='ec1a5c85'/>
    <pointer-type-def type-id='5c603878' size-in-bits='64' id='99caf2a2'/>
    <pointer-type-def type-id='38ad2360' size-in-bits='64' id='2201beba'/>
    <pointer-type-def type-id='0ffe01d1' size-in-bits='64' id='2457ca95'/>
    <pointer-type-def type-id='fd30002d' size-in-bits='64' id='07a01bf1'/>
    <pointer-type-def type-id='5c774c5b' size-in-bits='64' id='5c08987f'/>
    <pointer-type-def type-id='43ceb957' size-in-bits='64' id='1b408be3'/>
    <pointer-type-def type-id='1c1ffcdf' size-in-bits='64' id='9be1d94b'/>
    <pointer-type-def type-id='ab0ac48f' size-in-bits='64' id='f620010b'/>
    <pointer-type-def type-id='26eec000' size-in-bits='64' id='36d73e3a'/>
    <pointer-type-def type-id='eaca539d' size-in-bits='64' id='37a5dd21'/>
    <pointer-type-def type-id='7ac33ee7' size-in-bits='64' id='66b3a003'/>
    <pointer-type-def type-id='99fd5793' size-in-bits='64' id='60d0ec47'/>
    <pointer-type-def type-id='9ebed48d' size-in-bits='64' id='510db0a1'/>
    <pointer-type-def type-id='0094ffd8' size-in-bits='64' id='42f1a187'/>
    <pointer-type-def type-id='872cb1ce' size-in-bits='64' id='5eb03768'/>
    <pointer-type-def type-id='129db590' size-in-bits='64' id='320c2a1a'/>
    <pointer-type-def type-id='bcef1557' size-in-bits='64' id='1631543b'/>
    <pointer-type-def type-id='5985c13a' size-in-bits='64' id='d6f1846c'/>
    <pointer-type-def type-id='6aa17879' size-in-bits='64' id='2276bf2d'/>
    <pointer-type-def type-id='a7472343' size-in-bits='64' id='e62e13cf'/>
    <pointer-type-def type-id='ac045039' size-in-bits='64' id='096cfab5'/>
    <pointer-type-def type-id='0d3a37d7' size-in-bits='64' id='08dfa883'/>
    <pointer-type-def type-id='ef78c7be' size-in-bits='64' id='a67b0330'/>
    <pointer-type-def type-id='69a76e26' size-in-bits='64' id='3ad25948'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <class-decl name='failure' is-struct='yes' visibility='default' is-declaration-only='yes' id='99d7fe49'/>
    <function-decl name='interop_buffer_export' mangled-name='interop_buffer_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_export@@INTEROP_1.1'>
      <parameter type-id='9a33039c'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_buffer_import' mangled-name='interop_buffer_import' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_buffer_import@@INTEROP_1.1'>
      <parameter type-id='5c9fddfd'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_signal_semaphore' mangled-name='interop_queue_signal_semaphore' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_signal_semaphore@@INTEROP_1.1'>
      <parameter type-id='c7a7d533'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='d6657110'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_wait_semaphore' mangled-name='interop_queue_wait_semaphore' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_wait_semaphore@@INTEROP_1.1'>
      <parameter type-id='c7a7d533'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='d6657110'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-type size-in-bits='64' id='931cb03e'>
      <parameter type-id='4c91a767'/>
      <parameter type-id='c894953d'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='90542f30'>
      <parameter type-id='4c91a767'/>
      <parameter type-id='4c91a767'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='5dca0c9e'>
      <parameter type-id='4c91a767'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='88c92fdd'>
      <parameter type-id='37989c8a'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='6ef5c15d'>
      <parameter type-id='37989c8a'/>
      <parameter type-id='ecb7526f'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='31bc2f6f'>
      <parameter type-id='365171d0'/>
      <parameter type-id='95952a61'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='c7a4e287'>
      <parameter type-id='ff3206e2'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c894953d'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='51c77858'>
      <parameter type-id='8b69135d'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='9b3b543e'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='c894953d'/>
    </function-type>
    <function-type size-in-bits='64' id='99fd5793'>
      <parameter type-id='f33cd739'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='63e171df'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='6a81bca2'>
      <parameter type-id='09ef3a4f'/>
      <parameter type-id='7292109c'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='869b916e'>
      <parameter type-id='efc8cc9a'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='63e171df'/>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='c93ea42d'>
      <parameter type-id='4c91a767'/>
      <parameter type-id='7fea0807'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='05f165e5'>
      <parameter type-id='88631799'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='82f58d57'>
      <parameter type-id='37989c8a'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c04732cc'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='6eedfcb9'>
      <parameter type-id='6e4a81d9'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='feccd332'>
      <parameter type-id='6e4a81d9'/>
      <parameter type-id='80f4b756'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='c3473997'>
      <parameter type-id='58b64c87'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='be8fe1cd'>
      <parameter type-id='58b64c87'/>
      <parameter type-id='d8e6b335'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='0bb82501'>
      <parameter type-id='58b64c87'/>
      <parameter type-id='58b64c87'/>
      <parameter type-id='cb785ebf'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='2b265a32'>
      <parameter type-id='c04732cc'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='35296aae'>
      <parameter type-id='c04732cc'/>
      <parameter type-id='5c9fddfd'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='a012f256'>
      <parameter type-id='c04732cc'/>
      <parameter type-id='8b69135d'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='e6978ca3'>
      <parameter type-id='2730d015'/>
      <parameter type-id='88631799'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='58b1cd6a'>
      <parameter type-id='ff3206e2'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='eb29a71c'>
      <parameter type-id='ff3206e2'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='a1270928'>
      <parameter type-id='a965a5b5'/>
      <parameter type-id='95e97e5f'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='372fe2cf'>
      <parameter type-id='78c01427'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='f46f0539'>
      <parameter type-id='8b69135d'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='cef3e933'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='c894953d'/>
      <parameter type-id='53fab457'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='fd30002d'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='f33cd739'/>
      <parameter type-id='f33cd739'/>
      <parameter type-id='32f19ccd'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='5c774c5b'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='f33cd739'/>
      <parameter type-id='f33cd739'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='43ceb957'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='f33cd739'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='63e171df'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='1c1ffcdf'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='f33cd739'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='d8e6b335'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='ab0ac48f'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='f33cd739'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='e1fd0ecd'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='7fea0807'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='e7ffdaa5'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='09ef3a4f'/>
      <parameter type-id='c894953d'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='e27b8a41'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='09ef3a4f'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='e1cb6859'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='66c9bbb7'/>
      <parameter type-id='63e171df'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='5c603878'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='ecc6ca2c'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c894953d'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='38ad2360'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='179ba8ce'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='0ffe01d1'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='58b64c87'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='26eec000'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='b7f9d8e6'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='eaca539d'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='7ac33ee7'>
      <parameter type-id='8b69135d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='f33cd739'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='9ebed48d'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='97ea7804'/>
    </function-type>
    <function-type size-in-bits='64' id='03efea76'>
      <parameter type-id='37989c8a'/>
      <parameter type-id='42f1a187'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5f'/>
    </function-type>
    <function-type size-in-bits='64' id='872cb1ce'>
      <parameter type-id='6e4a81d9'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='129db590'>
      <parameter type-id='58b64c87'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='bcef1557'>
      <parameter type-id='c04732cc'/>
      <parameter type-id='8b69135d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='5985c13a'>
      <parameter type-id='2730d015'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='6aa17879'>
      <parameter type-id='365171d0'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='a7472343'>
      <parameter type-id='ff3206e2'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ac045039'>
      <parameter type-id='ff3206e2'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='c894953d'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='0d3a37d7'>
      <parameter type-id='ff3206e2'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='ef78c7be'>
      <parameter type-id='a965a5b5'/>
      <return type-id='48b5725f'/>
    </function-type>
    <function-type size-in-bits='64' id='69a76e26'>
      <parameter type-id='8b69135d'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='graph.c' language='LANG_C11'>
    <function-decl name='interop_queue_begin_recording' mangled-name='interop_queue_begin_recording' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_begin_recording@@INTEROP_1.0'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_queue_begin_recording_with' mangled-name='interop_queue_begin_recording_with' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_queue_begin_recording_with@@INTEROP_1.1'>
      <parameter type-id='8f92235e'/>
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
    <typedef-decl name='interop_device_info' type-id='5d7ab3da' id='001c71b1'/>
    <typedef-decl name='interop_device_kind' type-id='76108443' id='2089dbf7'/>
    <qualified-type-def type-id='001c71b1' const='yes' id='5fe0d921'/>
    <pointer-type-def type-id='5fe0d921' size-in-bits='64' id='f9f5ac51'/>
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
  <abi-instr address-size='64' path='semaphore.c' language='LANG_C11'>
    <enum-decl name='interop_semaphore_kind' id='02e7ef23'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='INTEROP_SEMAPHORE_BINARY' value='0'/>
      <enumerator name='INTEROP_SEMAPHORE_TIMELINE' value='1'/>
    </enum-decl>
    <class-decl name='interop_external_semaphore' size-in-bits='192' is-struct='yes' visibility='default' id='6686b4e5'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='descriptor' type-id='95e97e5f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='072023df' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device_uuid' type-id='fa9986a5' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='interop_external_semaphore' type-id='6686b4e5' id='9ea8ce54'/>
    <typedef-decl name='interop_semaphore_kind' type-id='02e7ef23' id='072023df'/>
    <qualified-type-def type-id='9ea8ce54' const='yes' id='64d3bc84'/>
    <pointer-type-def type-id='64d3bc84' size-in-bits='64' id='675205ea'/>
    <pointer-type-def type-id='c7a7d533' size-in-bits='64' id='6634765b'/>
    <function-decl name='interop_semaphore_import' mangled-name='interop_semaphore_import' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_semaphore_import@@INTEROP_1.1'>
      <parameter type-id='675205ea'/>
      <parameter type-id='6634765b'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_semaphore_retain' mangled-name='interop_semaphore_retain' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_semaphore_retain@@INTEROP_1.1'>
      <parameter type-id='c7a7d533'/>
      <return type-id='c7a7d533'/>
    </function-decl>
    <function-decl name='interop_semaphore_release' mangled-name='interop_semaphore_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_semaphore_release@@INTEROP_1.1'>
      <parameter type-id='c7a7d533'/>
      <return type-id='48b5725f'/>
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
    <function-decl name='interop_cuda_graph_get_native' mangled-name='interop_cuda_graph_get_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_graph_get_native@@INTEROP_1.1'>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_cuda_graph_make_from_native' mangled-name='interop_cuda_graph_make_from_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_cuda_graph_make_from_native@@INTEROP_1.1'>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='d6657110'/>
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
  <abi-instr address-size='64' path='opencl_buffer.c' language='LANG_C11'>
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
    <function-decl name='interop_opencl_buffer_get_pointer' mangled-name='interop_opencl_buffer_get_pointer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_buffer_get_pointer@@INTEROP_1.1'>
      <parameter type-id='8f92235e'/>
      <parameter type-id='63e171df'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_buffer_make_from_pointer' mangled-name='interop_opencl_buffer_make_from_pointer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_buffer_make_from_pointer@@INTEROP_1.1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8a817f5f'/>
      <return type-id='97ea7804'/>
    </function-decl>
    <function-decl name='interop_opencl_buffer_has_pointer' mangled-name='interop_opencl_buffer_has_pointer' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='interop_opencl_buffer_has_pointer@@INTEROP_1.1'>
      <return type-id='c894953d'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
