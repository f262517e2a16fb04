// Programs whose probes are in calls, branches and loops.

// Squaring overflows at the 7th step, and the difference is then NaN.
func.func private @step(%x: tensor<?x3xf32>) -> (tensor<?x3xf32>, tensor<?x3xf32>) {
  %square = arith.mulf %x, %x : tensor<?x3xf32>
  %gap = arith.subf %square, %square : tensor<?x3xf32>
  return %square, %gap : tensor<?x3xf32>, tensor<?x3xf32>
}

func.func @overflow(%x: tensor<?x3xf32>, %steps: index) -> (tensor<?x3xf32>, tensor<?x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end:2 = scf.for %i = %c0 to %steps step %c1 iter_args(%now = %x, %old = %x)
      -> (tensor<?x3xf32>, tensor<?x3xf32>) {
    %next:2 = func.call @step(%now) : (tensor<?x3xf32>) -> (tensor<?x3xf32>, tensor<?x3xf32>)
    scf.yield %next#0, %next#1 : tensor<?x3xf32>, tensor<?x3xf32>
  }
  return %end#0, %end#1 : tensor<?x3xf32>, tensor<?x3xf32>
}

func.func @branches(%x: tensor<?x3xf32>, %steps: index) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %end:2 = scf.while (%i = %c0, %now = %x) : (index, tensor<?x3xf32>) -> (index, tensor<?x3xf32>) {
    %more = arith.cmpi ult, %i, %steps : index
    scf.condition(%more) %i, %now : index, tensor<?x3xf32>
  } do {
  ^bb0(%i: index, %now: tensor<?x3xf32>):
    %phase = arith.remui %i, %c3 : index
    %next = scf.index_switch %phase -> tensor<?x3xf32>
    case 0 {
      %0 = arith.negf %now : tensor<?x3xf32>
      scf.yield %0 : tensor<?x3xf32>
    }
    case 7 {
      %0 = math.sqrt %now : tensor<?x3xf32>
      scf.yield %0 : tensor<?x3xf32>
    }
    default {
      %0 = arith.addf %now, %x : tensor<?x3xf32>
      scf.yield %0 : tensor<?x3xf32>
    }
    %isSecond = arith.cmpi eq, %phase, %c1 : index
    scf.if %isSecond {
      %0 = math.absf %next : tensor<?x3xf32>
    }
    %j = arith.addi %i, %c1 : index
    scf.yield %j, %next : index, tensor<?x3xf32>
  }
  return %end#1 : tensor<?x3xf32>
}

// It is an entry, and is called too.
func.func @halve(%x: tensor<?x3xf32>, %steps: index) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %isDone = arith.cmpi eq, %steps, %c0 : index
  cf.cond_br %isDone, ^done(%x : tensor<?x3xf32>), ^more
^more:
  %rows = tensor.dim %x, %c0 : tensor<?x3xf32>
  %half = arith.constant 0.5 : f32
  %halves = tensor.splat %half[%rows] : tensor<?x3xf32>
  %smaller = arith.mulf %x, %halves : tensor<?x3xf32>
  %left = arith.subi %steps, %c1 : index
  %rest = call @halve(%smaller, %left) : (tensor<?x3xf32>, index) -> tensor<?x3xf32>
  cf.br ^done(%rest : tensor<?x3xf32>)
^done(%result: tensor<?x3xf32>):
  return %result : tensor<?x3xf32>
}

// The value grows, so each hit has another shape.
func.func @grow(%x: tensor<?x3xf32>, %steps: index) -> tensor<?x3xf32> {
  %end = affine.for %i = 0 to %steps iter_args(%now = %x) -> tensor<?x3xf32> {
    %longer = tensor.concat dim(0) %now, %x : (tensor<?x3xf32>, tensor<?x3xf32>) -> tensor<?x3xf32>
    affine.yield %longer : tensor<?x3xf32>
  }
  return %end : tensor<?x3xf32>
}
