// DEFINE: %{options} =
// DEFINE: %{insert} = %opt %s -p 'builtin.module(trace-insert-debug{post=false %{options}})'
// DEFINE: %{check} = FileCheck %s --implicit-check-not=debug_ --check-prefixes

// REDEFINE: %{options} = ops=arith.*f
// RUN: %{insert} | %{check}=ADD,MUL
// REDEFINE: %{options} = ops=matmul,math.exp
// RUN: %{insert} | %{check}=EXP,MATMUL
// REDEFINE: %{options} = functions=sec*
// RUN: %{insert} | %{check}=MATMUL,GENERATE
// REDEFINE: %{options} = sources=model.py:2-3
// RUN: %{insert} | %{check}=EXP,MUL
// REDEFINE: %{options} = sources=train.py:9
// RUN: %{insert} | %{check}=MUL
// REDEFINE: %{options} = sources=src/model.py ops=arith.*
// RUN: %{insert} | %{check}=ADD,MUL
// REDEFINE: %{options} = functions=second depth=1
// RUN: %{insert} | %{check}=MATMUL,DEPTH1,GENERATE
// REDEFINE: %{options} = functions=second depth=2 kernels=true
// RUN: %{insert} | %{check}=MATMUL,DEPTH1,DEPTH2,GENERATE,KERNEL

// REDEFINE: %{options} = ops=math.exp,linalg.* functions=third sources=odel.py
// RUN: not %{insert} 2>&1 | FileCheck %s --check-prefix=NONE
// NONE-NOT: math.exp matches
// NONE: error: selector ops=linalg.* matches no op that can be probed
// NONE: error: selector functions=third matches no op
// NONE: error: selector sources=odel.py matches no op

// REDEFINE: %{options} = ops=math.exp functions=second
// RUN: not %{insert} 2>&1 | FileCheck %s --check-prefix=APART
// APART: error: no op matches all the selectors together

// REDEFINE: %{options} = sources=model.py:3-2
// RUN: not %{insert} 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: error: selector sources=model.py:3-2: expected FILE, FILE:LINE or FILE:FIRST-LAST

// REDEFINE: %{options} = pre=false
// RUN: not %{insert} 2>&1 | FileCheck %s --check-prefix=OFF
// OFF: error: trace-insert-debug has nothing to insert: both 'pre' and 'post' are off

func.func @first(%x: f32) -> f32 {
  // ADD: debug_pre_arith_addf1
  %0 = arith.addf %x, %x : f32 loc("src/model.py":1:1)
  // EXP: debug_pre_math_exp2
  %1 = math.exp %0 : f32 loc("src/model.py":2:1)
  // MUL: debug_pre_arith_mulf3
  %2 = arith.mulf %1, %x : f32 loc(callsite("src/model.py":3:1 at "train.py":9:1))
  return %2 : f32
}

func.func @second(%x: f32) {
  // MATMUL: debug_pre_matmul4
  trace.symbol "torch.matmul"() : () -> () {
    // DEPTH1: debug_pre_matmul6
    trace.symbol "ltorch.matmul"() : () -> () {
      // DEPTH2: debug_pre_matmul7
      trace.symbol "prims.matmul"() : () -> ()
      trace.yield
    }
    trace.yield
  }
  // GENERATE: debug_pre_tensor_generate5
  %0 = tensor.generate {
  ^bb0(%i: index):
    // KERNEL: debug_pre_arith_negf8
    %1 = arith.negf %x : f32
    tensor.yield %1 : f32
  } : tensor<2xf32>
  return
}
