#include "core.h"

PyMODINIT_FUNC PyInit__core(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "libinterop._core", .m_size = -1};
  PyMethodDef *const lists[] = {buffer_functions,      callback_functions, device_functions,
                                interpreter_functions, launch_functions,   native_functions,
                                program_functions,     queue_functions,    tensor_functions};
  PyObject *module = PyModule_Create(&definition);
  for (size_t i = 0; module && i < sizeof lists / sizeof *lists; i++)
    if (PyModule_AddFunctions(module, lists[i]) < 0) Py_CLEAR(module);
  if (module && PyModule_AddObjectRef(module, "Handle", (PyObject *)&PyCapsule_Type) < 0) Py_CLEAR(module);
  return module;
}
