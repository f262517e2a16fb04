sonde_add_library(SondeBisect
  Bisection.cpp
  Pipeline.cpp
  Tools.cpp
  LINK SondeDiff
  )
