CREATE TABLE Version (version);
INSERT INTO Version VALUES (12);
CREATE TABLE StringTable (_id_ INTEGER PRIMARY KEY, value);
INSERT INTO StringTable VALUES (0, '-- null --'), (1, '_Z4axpyPf'), (2, 'GPU'), (3, 'step'), (4, 'a.cu');
CREATE TABLE CUPTI_ACTIVITY_KIND_DEVICE (_id_ INTEGER PRIMARY KEY, id, name, uuid, numMultiprocessors,
  computeCapabilityMajor, computeCapabilityMinor, globalMemoryBandwidth, globalMemorySize, coreClockRate);
INSERT INTO CUPTI_ACTIVITY_KIND_DEVICE VALUES (1, 0, 2, zeroblob (16), 80, 7, 0, 900000, 4096, 1500);
CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL (_id_ INTEGER PRIMARY KEY, start, end, deviceId,
  contextId, streamId, correlationId, name, gridX, gridY, gridZ, blockX, blockY, blockZ,
  registersPerThread, staticSharedMemory, dynamicSharedMemory, localMemoryPerThread, cacheConfig);
INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES
  (1, 130, 160, 0, 1, 7, 1, 1, 8, 1, 1, 32, 1, 1, 16, 0, 64, 0, x'00');
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (_id_ INTEGER PRIMARY KEY, start, end, deviceId, contextId,
  streamId, correlationId, bytes, copyKind, srcKind, dstKind, flags);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (1, 170, 180, 0, 1, 7, 2, 4096, 2, 3, 1, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (_id_ INTEGER PRIMARY KEY, start, end, cbid, processId,
  threadId, correlationId, returnValue);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (1, 110, 120, 211, 41, -5, 1, 0), (2, 121, 190, 31, 41, -5, 2, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION (_id_ INTEGER PRIMARY KEY, start, end, type,
  correlationId, contextId, streamId, cudaEventId);
INSERT INTO CUPTI_ACTIVITY_KIND_SYNCHRONIZATION VALUES (1, 122, 189, 3, 2, 1, 7, -1);
CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER (_id_ INTEGER PRIMARY KEY, timestamp, flags, id, objectKind,
  objectId, name, domain);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (1, 100, 2, 1, 2, x'29000000fbffffff00000000', 3, 0),
  (2, 200, 4, 1, 2, x'29000000fbffffff00000000', 0, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER (_id_ INTEGER PRIMARY KEY, start, end,
  counterKind, value, address, srcId, dstId, streamId, processId, flags);
INSERT INTO CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER VALUES (1, 135, 140, 1, 4096, 8192, 0, 0, 0, 41, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_METRIC (_id_ INTEGER PRIMARY KEY, id, value, correlationId, flags);
INSERT INTO CUPTI_ACTIVITY_KIND_METRIC VALUES (1, 20971638, x'000000000000e03f', 1, 0);
