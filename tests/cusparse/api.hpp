// cuSPARSE as a table of functions, which a program fills by linking or by name.
#pragma once

#define DISABLE_CUSPARSE_DEPRECATED
#include <cusparse.h>

// clang-format off
#define CUSPARSE_FUNCTIONS(X)                                                                      \
  X(Create) X(Destroy) X(SetStream) X(SetPointerMode) X(CreateMatDescr) X(DestroyMatDescr)         \
  X(SetMatType) X(SetMatIndexBase) X(CreateCoo) X(CreateCsr) X(CreateCsc) X(CsrGet)                \
  X(CsrSetPointers) X(SpMatGetSize) X(DestroySpMat) X(CreateSpVec) X(DestroySpVec) X(CreateDnVec)  \
  X(DestroyDnVec) X(SpMV) X(SpMV_bufferSize) X(SpMV_preprocess) X(SpGEMM_createDescr)              \
  X(SpGEMM_workEstimation) X(SpGEMM_estimateMemory) X(SpGEMM_getNumProducts) X(SpGEMM_compute)     \
  X(SpGEMM_copy) X(SpGEMM_destroyDescr) X(Xcsrgeam2Nnz) X(Scsrgeam2) X(Dcsrgeam2) X(Ccsrgeam2)     \
  X(Zcsrgeam2) X(Scsrgeam2_bufferSizeExt) X(Dcsrgeam2_bufferSizeExt) X(Ccsrgeam2_bufferSizeExt)    \
  X(Zcsrgeam2_bufferSizeExt) X(Csr2cscEx2) X(Csr2cscEx2_bufferSize) X(Xcoo2csr) X(XcoosortByRow)   \
  X(Xcoosort_bufferSizeExt) X(CreateIdentityPermutation) X(Gather) X(Scatter) X(CreateDnMat)       \
  X(DestroyDnMat) X(SpMM) X(SpMM_bufferSize) X(SDDMM) X(SDDMM_bufferSize) X(GetErrorName)   \
  X(SpMatSetAttribute) X(SpSV_createDescr) X(SpSV_destroyDescr) X(SpSV_bufferSize)                 \
  X(SpSV_analysis) X(SpSV_solve) X(SpSV_updateMatrix)
// clang-format on

struct Api {
#define DECLARE(name) decltype(&cusparse##name) name;
  CUSPARSE_FUNCTIONS(DECLARE)
#undef DECLARE
  /// Null in the real library.
  cusparseStatus_t (*Ssctr)(cusparseHandle_t, int, const float*, const int*,
                            float*,  // NOLINT(readability-identifier-naming)
                            cusparseIndexBase_t);
};

const Api& api();
