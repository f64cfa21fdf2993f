CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
INSERT INTO StringIds VALUES (1, 'axpy(float *)'), (2, 'cudaLaunchKernel_v7000'), (3, 'main'), (4, 'cudaEventRecord_v3020');
CREATE TABLE TARGET_INFO_GPU (id, name, cuDevice, totalMemory, smCount, memoryBandwidth, clockRate, computeMajor, computeMinor);
INSERT INTO TARGET_INFO_GPU VALUES (0, 'GPU', 0, 4096, 80, 900000, 1500, 9, 0);
CREATE TABLE TARGET_INFO_SESSION_START_TIME (utcEpochNs);
INSERT INTO TARGET_INFO_SESSION_START_TIME VALUES (1700000000000000000);
CREATE TABLE ThreadNames (nameId, priority, globalTid);
INSERT INTO ThreadNames VALUES (3, 0, 687865897);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, streamId, correlationId,
  globalPid, demangledName, shortName, gridX, gridY, gridZ, blockX, blockY, blockZ,
  registersPerThread, staticSharedMemory, dynamicSharedMemory, graphNodeId);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (130, 160, 0, 1, 7, 1, 687865856, 1, 1, 8, 1, 1, 32, 1, 1, 16, 0, 64, NULL);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, deviceId, contextId, streamId, correlationId,
  globalPid, bytes, copyKind, srcKind, dstKind);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (170, 180, 0, 1, 7, 2, 687865856, 4096, 2, 2, 0),
  (135, 140, 0, 1, 9, 0, 687865856, 4096, 11, 4, 4);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId, returnValue);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (110, 120, 0, 687865897, 1, 2, 0), (121, 125, 0, 687865897, 3, 4, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT (deviceId, contextId, streamId, correlationId, globalPid, eventId);
INSERT INTO CUPTI_ACTIVITY_KIND_CUDA_EVENT VALUES (0, 1, 7, 3, 687865856, 5);
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (start, end, deviceId, contextId, streamId,
  correlationId, globalPid, syncType, eventId);
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (126, 165, 0, 1, 7, 4, 687865856, 1, 5);
CREATE TABLE NVTX_EVENTS (start, end, eventType, text, textId, globalTid, domainId, category, color, doubleValue);
INSERT INTO NVTX_EVENTS VALUES (100, 200, 59, 'step', NULL, 687865897, 1, 1, 255, 1.5),
  (90, NULL, 75, 'domain', NULL, 687865897, 1, NULL, NULL, NULL), (150, NULL, 34, NULL, 3, 687865897, 0, NULL, NULL, NULL);
