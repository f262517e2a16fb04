//===- Options.td - Options that several passes share ------*- tablegen -*-===//

#ifndef SONDE_ANALYSIS_OPTIONS_TD
#define SONDE_ANALYSIS_OPTIONS_TD

include "mlir/Pass/PassBase.td"

defvar RulesOption = ListOption<"ruleFiles", "rules", "std::string",
                                "Rules files that describe further ops">;

defvar LibraryPathsOption =
    ListOption<"libraryPaths", "library-paths", "std::string",
               "Parts of paths whose frames are not the user's">;

// The fields of HostSyncOptions.
defvar SyncOptions = [
  RulesOption,
  ListOption<"waiverFiles", "waivers", "std::string",
             "Files that list intended syncs">,
  ListOption<"targetCases", "cases", "std::string",
             "Target-dependent cases that count as syncs">,
  LibraryPathsOption,
  Option<"moveCpuTraces", "move-cpu-traces", "bool", "true",
         "Check a trace that names only the CPU as if on an accelerator">,
  Option<"externalResults", "external-results", "::sonde::ExternalResults",
         "::sonde::ExternalResults::Arguments",
         "Where external functions return tensors",
         "::sonde::host_sync::getExternalResultsValues()">,
  Option<"readSources", "read-sources", "bool", "true",
         "Look for waivers in the comments of source files">,
  Option<"sourceRoot", "source-root", "std::string", "",
         "Where the relative paths of source files start">,
];

#endif // SONDE_ANALYSIS_OPTIONS_TD
