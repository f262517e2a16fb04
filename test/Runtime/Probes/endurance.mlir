// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{run} = sonde run %s --shared-libs %build/lib/libsonde_test_callbacks.so -o out --entry
// DEFINE: %{peak} = %python -c "import resource as r, subprocess as s, sys; \
// DEFINE:   s.run(sys.argv[1:], check=True, stdout=s.DEVNULL); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"

// 100 million hits take no more memory than a thousand, give or take 8 MB.
// RUN: %{peak} %{run} hits --input 1000 --probe nan > few
// RUN: %{peak} %{run} hits --input 100000000 --probe nan > many
// RUN: %python -c "assert int(open('many').read()) < int(open('few').read()) + 8192"
// RUN: count 100 < out/hits.jsonl
// RUN: sonde report out | FileCheck %s --check-prefix=MANY
// MANY: 100000000 hits of 1 probes

// RUN: %{run} threads --probe nan,stats,dump,time --dump-bytes 40K
// RUN: sonde report out | FileCheck %s --check-prefix=THREADS
// THREADS: Dumped 10 values, 160 bytes; left out 79990 over the budget
// THREADS: 80000 hits of 1 probes

// The last probe is known even past the limit on stored hits.
// RUN: not --crash %{run} killed --probe nan,stats
// RUN: %exits 2 sonde report out | FileCheck %s --check-prefix=KILLED
// RUN: %exits 2 sonde report out --format json | %pick complete probes.0.values.0.mean \
// RUN:   | FileCheck %s --check-prefix=KEPT
// KILLED: No NaN in what was recorded
// KILLED: The run is incomplete; the last recorded probe is p, hit 20000, at {{.*}}endurance.mlir
// KEPT: complete: false
// KEPT: mean: 2.5

// A limit on the size of files stands in for a disk that fills up.
// RUN: %exits 2 %python -c "import os, resource as r, sys; \
// RUN:   r.setrlimit(r.RLIMIT_FSIZE, (9000, 9000)); os.execvp(sys.argv[1], sys.argv[1:])" \
// RUN:   %{run} hits --input 500 --probe stats 2>&1 | FileCheck %s --check-prefix=FULL
// RUN: %exits 2 sonde report out | FileCheck %s --check-prefix=CUT
// FULL: error: cannot write to the run folder '{{.*}}out': File too large
// CUT: The run is incomplete; the last recorded probe is p, hit 500

func.func private @testKill()
func.func private @testInFourThreads(() -> ())

func.func @hits(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  scf.for %i = %c0 to %n step %c1 {
    trace.debug post "p" of "t" results(%x) : tensor<4xf32>
  }
  return
}

func.func @some() {
  %n = arith.constant 20000 : index
  call @hits(%n) : (index) -> ()
  return
}

func.func @threads() {
  %body = func.constant @some : () -> ()
  call @testInFourThreads(%body) : (() -> ()) -> ()
  return
}

func.func @killed() {
  call @some() : () -> ()
  call @testKill() : () -> ()
  return
}
