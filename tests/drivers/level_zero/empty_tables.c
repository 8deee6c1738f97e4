/* Loader 1.8 refuses a driver that lacks any of these tables, even though they may be empty. */

#define EMPTY(name)                                                                                                    \
  __attribute__((visibility("default"))) int name##ProcAddrTable(int version, void *table) {                           \
    (void)version;                                                                                                     \
    (void)table;                                                                                                       \
    return 0;                                                                                                          \
  }

/* clang-format off */
EMPTY(zeGetImage) EMPTY(zeGetFence) EMPTY(zeGetSampler) EMPTY(zeGetPhysicalMem) EMPTY(zeGetVirtualMem)
EMPTY(zesGetDriver) EMPTY(zesGetDevice) EMPTY(zesGetScheduler) EMPTY(zesGetPerformanceFactor) EMPTY(zesGetPower)
EMPTY(zesGetFrequency) EMPTY(zesGetEngine) EMPTY(zesGetStandby) EMPTY(zesGetFirmware) EMPTY(zesGetMemory)
EMPTY(zesGetFabricPort) EMPTY(zesGetTemperature) EMPTY(zesGetPsu) EMPTY(zesGetFan) EMPTY(zesGetLed) EMPTY(zesGetRas)
EMPTY(zesGetDiagnostics)
EMPTY(zetGetDevice) EMPTY(zetGetContext) EMPTY(zetGetCommandList) EMPTY(zetGetModule) EMPTY(zetGetKernel)
EMPTY(zetGetMetricGroup) EMPTY(zetGetMetric) EMPTY(zetGetMetricStreamer) EMPTY(zetGetMetricQueryPool)
EMPTY(zetGetMetricQuery) EMPTY(zetGetTracerExp) EMPTY(zetGetDebug)
    /* clang-format on */
