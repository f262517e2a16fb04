add_library(SondeKernels OBJECT Blas.cpp Contraction.cpp ParallelFor.cpp)
sonde_configure_target(SondeKernels)
