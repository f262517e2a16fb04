// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %opt %s -p 'builtin.module(trace-lower-debug)' | %to-llvm -o lowered.mlir
// DEFINE: %{attach} = %opt %s -p 'builtin.module(trace-attach-headers{run=run})'

// The runtime never writes into a folder that is not its own.
// RUN: mkdir mine && echo '{"epochs": 3}' > mine/run.json
// RUN: not env SONDE_RUN_DIR=mine %run lowered.mlir 2>&1 | FileCheck %s --check-prefix=MINE
// RUN: grep -q epochs mine/run.json && ls mine | count 1
// MINE: sonde: error: will not write to 'mine': it is not empty

// RUN: not env SONDE_MAX_HITS=ten %run lowered.mlir 2>&1 | FileCheck %s --check-prefix=LIMIT
// LIMIT: sonde: error: SONDE_MAX_HITS must be a whole number, but is 'ten'

// A full disk fails the program. A limit on the size of files stands in for it.
// RUN: not env SONDE_RUN_DIR=full LLVM_DISABLE_SYMBOLIZATION=1 %no-room %run lowered.mlir 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FULL
// RUN: not grep -r '"complete":true' full
// FULL: sonde: error: cannot write to the run folder '{{.*}}full': File too large

// RUN: not %{attach} 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: 'run' is not a run folder: it does not exist

// A folder that version 1 wrote. It must never be written again.
// RUN: cp -r %S/Inputs/version1 run && %{attach} | FileCheck %s --check-prefix=STORED
// STORED: header "pre t: f32[] {2}"

// RUN: sed -i 's/"op":"t"/"op":"u"/' run/probes.jsonl
// RUN: not %{attach} 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: error: probe 'p' observes 't', but in the run it observed 'u'

// RUN: sed -i 's/"name":"p"/"name":"q"/' run/probes.jsonl
// RUN: not %{attach} 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: the module has none of the 1 probes in 'run'

// RUN: echo '{"probe":5,"hit":1}' >> run/hits.jsonl
// RUN: not %{attach} 2>&1 | FileCheck %s --check-prefix=DAMAGED
// DAMAGED: run/hits.jsonl:2:1: error: expected 'probe' to be the id of a probe

// RUN: cp /dev/null run/hits.jsonl
// RUN: not %{attach} 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: run/hits.jsonl:1:1: error: the file has 0 lines, which is not what run.json says

// RUN: sed -i 's/"format_version":1/"format_version":99/' run/run.json
// RUN: not %{attach} 2>&1 | FileCheck %s --check-prefix=NEWER
// NEWER: error: the run has format version 99, but this Sonde reads up to version 1

func.func @main() {
  %two = arith.constant 2.0 : f32
  trace.debug pre "p" of "t" operands(%two) : f32
  return
}
