//===- RunApiTest.c - Hands a run to the C API ----------------------------===//
//
// It takes a folder, and on standard input the plan of one square root.
//
//===----------------------------------------------------------------------===//

#include "sonde-c/Run.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static void show(const char *step, const char *error) {
  printf("%s: %s\n", step, error ? error : "done");
}

static bool isMapped(const char *name) {
  FILE *maps = fopen("/proc/self/maps", "r");
  if (!maps)
    return false;
  bool isFound = false;
  char line[4096];
  while (fgets(line, sizeof line, maps))
    isFound |= strstr(line, name) != NULL;
  fclose(maps);
  return isFound;
}

int main(int argc, char **argv) {
  char text[4096] = "";
  if (argc != 2 || fread(text, 1, sizeof text - 1, stdin) == 0)
    return 2;
  SondeRun *run = sondeRunCreate();
  size_t plan = 0;
  show("early", sondeRunAddPlan(run, text, &plan));
  show("time", sondeRunSetOption(run, "probes", "time"));
  show("option", sondeRunSetOption(run, "probes", "nan,dump"));
  show("open", sondeRunOpen(run, argv[1]));
  show("no plan", sondeRunAddPlan(run, "{}", &plan));
  show("plan", sondeRunAddPlan(run, text, &plan));

  // The operand is every other element.
  const float operand[] = {4, 0, -1, 0}, result[] = {2, NAN};
  const int64_t size = 2, stride = 2 * sizeof(float);
  SondeSeenValue values[] = {{"f32", 1, &size, NULL, result, NULL},
                             {"f32", 1, &size, NULL, operand, &stride}};
  show("no probe", sondeRunAddHit(run, plan, 2, values, 2, NULL));
  show("too few", sondeRunAddHit(run, plan, 0, values, 1, NULL));
  SondeSummary tooMany = {.nans = 3};
  SondeSeenValue wrong = {"f32", 1, &size, &tooMany, NULL, NULL};
  show("counts", sondeRunAddHit(run, plan, 1, &wrong, 1, NULL));
  wrong.summary = NULL;
  show("nothing", sondeRunAddHit(run, plan, 1, &wrong, 1, NULL));
  wrong.elementType = "float";
  show("type", sondeRunAddHit(run, plan, 1, &wrong, 1, NULL));

  show("op", sondeRunAddHit(run, plan, 0, values, 2, "a header"));
  printf("has left: %d\n", sondeRunHasNan(run));
  show("exit", sondeRunAddHit(run, plan, 1, values, 1, NULL));
  printf("has left: %d\n", sondeRunHasNan(run));
  show("close", sondeRunClose(run));
  show("late", sondeRunAddHit(run, plan, 0, values, 2, NULL));
  printf("mapped: %d\n", isMapped("/last_hit"));
  sondeRunDestroy(run);
  printf("mapped: %d\n", isMapped("/last_hit"));
  return 0;
}
