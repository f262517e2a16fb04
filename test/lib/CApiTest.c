//===- CApiTest.c - Uses Sonde from C -------------------------------------===//

#include "sonde-c/Dialect.h"
#include "sonde-c/HostSync.h"
#include "sonde-c/Passes.h"
#include "sonde-c/Thunder.h"

#include <stdio.h>

static const char kTrace[] = "def computation(x):\n"
                             "  # x: \"cuda:0 f32[]\"\n"
                             "  # model.py:7: \t  return x.item()\n"
                             "  f1 = Tensor.item(x)  # f1: \"float ?\"\n"
                             "  return (f1,)\n";

static MlirStringRef text(const char *chars) {
  return mlirStringRefCreateFromCString(chars);
}

static void print(MlirStringRef piece, void *userData) {
  fwrite(piece.data, 1, piece.length, stdout);
}

static void printField(const char *name, MlirStringRef value) {
  printf("%s: %.*s\n", name, (int)value.length, value.data);
}

static void printSync(SondeHostSync sync, void *context) {
  printField("kind", sondeHostSyncGetKind(sync));
  printField("op", sondeHostSyncGetOpName(sync));
  printField("type", sondeHostSyncGetTypeName(sync));
  mlirLocationPrint(sondeHostSyncGetLocation(sync, *(MlirContext *)context),
                    print, NULL);
  printf(", in a loop: %d\n", sondeHostSyncIsInLoop(sync));
  printField("hint", sondeHostSyncGetHint(sync));
  printField("waiver", sondeHostSyncGetWaiver(sync));
}

static void testTypes(MlirContext context) {
  MlirType types[] = {sondeTraceCollectionTypeGet(context),
                      sondeTraceNoneTypeGet(context),
                      sondeTraceAnyTypeGet(context)};
  for (int i = 0; i < 3; ++i) {
    mlirTypePrint(types[i], print, NULL);
    printf(": %d %d %d\n", sondeTypeIsATraceCollection(types[i]),
           sondeTypeIsATraceNone(types[i]), sondeTypeIsATraceAny(types[i]));
  }
  MlirLocation loc = mlirLocationUnknownGet(context);
  MlirAttribute device = sondeTraceDeviceAttrGetChecked(loc, text("cuda:1"));
  if (sondeAttributeIsATraceDevice(device))
    printField("device", sondeTraceDeviceAttrGetName(device));
  printf("no device: %d\n", !sondeTraceDeviceAttrGetChecked(loc, text("")).ptr);
}

static void testSyncs(MlirContext context, MlirOperation root,
                      MlirStringRef waivers) {
  SondeHostSyncOptions options = sondeHostSyncOptionsCreate();
  sondeHostSyncOptionsAddWaiverFile(options, waivers);
  sondeHostSyncOptionsAddLibraryPath(options, text("vendor/"));
  SondeHostSyncChecker checker = sondeHostSyncCheckerCreate(context, options);
  sondeHostSyncOptionsAddRuleFile(options, text("missing.yaml"));
  printf("no checker: %d\n", sondeHostSyncCheckerIsNull(
                                 sondeHostSyncCheckerCreate(context, options)));
  sondeHostSyncOptionsDestroy(options);

  printf("checked: %d\n", mlirLogicalResultIsSuccess(sondeHostSyncCheckerRun(
                              checker, root, printSync, &context)));
  sondeHostSyncCheckerDestroy(checker);
}

static void testPasses(MlirContext context, MlirModule module) {
  MlirOperation root = mlirModuleGetOperation(module);
  MlirPassManager passes = mlirPassManagerCreate(context);
  mlirPassManagerAddOwnedPass(passes, mlirCreateSondeInsertDebugPass());
  if (mlirLogicalResultIsSuccess(mlirPassManagerRunOnOp(passes, root)))
    sondeExportThunder(module, print, NULL);

  MlirOperation function =
      mlirBlockGetFirstOperation(mlirModuleGetBody(module));
  MlirBlock body = mlirRegionGetFirstBlock(mlirOperationGetRegion(function, 0));
  printf("has a terminator: %d\n",
         !mlirOperationIsNull(mlirBlockGetTerminator(body)));

  mlirRegisterSondePasses();
  mlirOpPassManagerAddPipeline(mlirPassManagerGetAsOpPassManager(passes),
                               text("trace-check-host-sync{level=2}"), print,
                               NULL);
  printf("level 2 fails: %d\n",
         mlirLogicalResultIsFailure(mlirPassManagerRunOnOp(passes, root)));
  mlirPassManagerDestroy(passes);
}

int main(int argc, char **argv) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  sondeRegisterDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, false);
  mlirDialectRegistryDestroy(registry);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__trace__(), context);
  testTypes(context);

  MlirStringRef cut = mlirStringRefCreate(kTrace, sizeof kTrace - 16);
  printf("no module: %d\n",
         mlirModuleIsNull(sondeImportThunder(context, cut, text("cut.py"))));
  MlirModule module =
      sondeImportThunder(context, text(kTrace), text("trace.py"));
  if (argc != 2 || mlirModuleIsNull(module))
    return 1;
  testSyncs(context, mlirModuleGetOperation(module), text(argv[1]));
  testPasses(context, module);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return 0;
}
