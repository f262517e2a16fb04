# The page is compiled in, so that the tool needs no files beside it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS RunPage.html)
file(READ RunPage.html SONDE_RUN_PAGE)
file(CONFIGURE OUTPUT RunPage.inc CONTENT "R\"html(@SONDE_RUN_PAGE@)html\"" @ONLY)

sonde_add_library(SondeReport
  Baseline.cpp
  RunHtml.cpp
  RunJson.cpp
  RunReport.cpp
  RunText.cpp
  Sarif.cpp
  SyncReport.cpp
  LINK SondeAnalysis SondeRecord
  )
