//===- OpKinds.cpp - How an op hands on the errors of its operands --------===//

#include "Verdict/Diff/OpKinds.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;
using namespace sonde;
using namespace sonde::diff;

/// The base names of ATen, Thunder, StableHLO, TOSA and MLIR's own dialects.
static constexpr std::pair<OpKind, const char *> kKinds[] = {
    {OpKind::Copy,
     "alias as_strided broadcast broadcast_in_dim cast cat chunk clone "
     "collapse_shape concat concatenate constant_pad_nd contiguous convert "
     "convert_element_type copy detach dynamic_slice dynamic_update_slice "
     "embedding expand expand_shape ext extract extract_slice flatten flip "
     "from_elements gather getitem index index_select insert insert_slice "
     "lift_fresh lift_fresh_copy movedim narrow optimization_barrier pad "
     "permute repeat reshape reverse roll select_backward select_scatter slice "
     "slice_backward slice_scatter splat split split_with_sizes squeeze stack "
     "t take take_along_axis to to_copy transpose trunc unbind unsafe_index "
     "unsafe_view unsqueeze view"},
    {OpKind::Choice,
     "abs amax amin clamp clamp_max clamp_min dropout hardtanh masked_fill max "
     "max_pool2d max_pool2d_with_indices maximum maxnum min minimum minnum neg "
     "negate reduce_max reduce_min relu select sort topk tril triu where"},
    {OpKind::Step, "ceil floor floor_divide fmod rem remainder round roundeven "
                   "round_nearest_afz round_nearest_even sign"},
    {OpKind::Gate, "hardtanh_backward leaky_relu_backward threshold_backward"},
    {OpKind::Add, "add addcmul fma index_add index_put lerp rsub scatter_add "
                  "sub subtract"},
    {OpKind::Multiply, "dropout_backward mul multiply sqrt square"},
    {OpKind::Divide, "addcdiv div divide pow power reciprocal rsqrt tan "
                     "true_divide"},
    {OpKind::Logarithm, "log log10 log2"},
    {OpKind::Exponential, "exp exp2 expm1 exponential exponential_minus_one"},
    {OpKind::Smooth,
     "atan cos cosine elu erf erfc gelu hardswish leaky_relu log1p "
     "log_plus_one "
     "log_softmax logistic logsumexp mish sigmoid silu sin sine softplus tanh"},
    {OpKind::SmoothGradient,
     "elu_backward gelu_backward log_softmax_backward_data sigmoid_backward "
     "silu_backward softplus_backward tanh_backward"},
    {OpKind::Sum, "cumsum embedding_dense_backward linalg_vector_norm norm "
                  "max_pool2d_with_indices_backward reduce reduce_sum "
                  "reduce_window sum"},
    {OpKind::Mean,
     "adaptive_avg_pool2d avg_pool2d cross_entropy mean nll_loss_forward std"},
    {OpKind::Variance, "var var_mean"},
    {OpKind::Contraction,
     "addmm baddbmm batch_matmul bmm contract conv1d conv2d conv3d convolution "
     "dot dot_general einsum linear matmul matvec mm mv"},
    {OpKind::Normalization,
     "batch_norm batch_norm_legit batch_norm_legit_functional "
     "batch_norm_legit_no_training fused_rms_norm group_norm layer_norm "
     "rms_norm"},
    {OpKind::Solver,
     "cholesky cholesky_solve linalg_cholesky_ex linalg_det linalg_eigh "
     "linalg_inv_ex linalg_lstsq linalg_lu_factor_ex linalg_lu_solve "
     "linalg_pinv "
     "linalg_qr linalg_slogdet linalg_solve_ex linalg_solve_triangular "
     "linalg_svd "
     "triangular_solve"},
    {OpKind::Softmax, "safe_softmax softmax"},
    {OpKind::Attention,
     "scaled_dot_product_attention scaled_dot_product_cudnn_attention "
     "scaled_dot_product_efficient_attention "
     "scaled_dot_product_flash_attention "
     "scaled_dot_product_flash_attention_for_cpu"},
};

static OpKind lookUp(StringRef name) {
  static const StringMap<OpKind> kinds = [] {
    StringMap<OpKind> byName;
    for (auto [kind, names] : kKinds)
      for (StringRef known : split(names, ' '))
        byName[known] = kind;
    return byName;
  }();
  return kinds.lookup(name);
}

StringRef diff::getBaseName(StringRef op) {
  StringRef name = op.drop_front(op.rfind('.') + 1).trim('_');
  for (StringRef prefix : {"foreach_", "native_", "torch_"})
    name.consume_front(prefix);
  name.consume_back("_prim_impl");
  // MLIR's own ops say that they are of floats.
  if (op.starts_with("arith.") || op.starts_with("math."))
    if (StringRef stem = name;
        lookUp(name) == OpKind::Unknown && stem.consume_back("f"))
      return stem;
  return name;
}

StringRef diff::getFunction(const plan::ProbeInfo &probe, size_t value) {
  StringRef own = getBaseName(probe.op);
  return own == "generic" || own == "map" || own == "elementwise"
             ? getBaseName(probe.values[value].prim)
             : own;
}

OpKind diff::classify(const plan::ProbeInfo &probe, size_t value) {
  StringRef name = getBaseName(probe.op);
  if (OpKind kind = lookUp(name); kind != OpKind::Unknown)
    return kind;
  if (probe.dependence == plan::Dependence::Copy)
    return OpKind::Copy;
  if (name.contains("backward"))
    return OpKind::Gradient;
  // Of a linalg op's body only the last op is known.
  bool adds = lookUp(getBaseName(probe.values[value].prim)) == OpKind::Add;
  if (adds && probe.dependence == plan::Dependence::Any &&
      StringRef(probe.op).starts_with("linalg."))
    return count_if(probe.values, std::mem_fn(&plan::ValueInfo::isRead)) > 2
               ? OpKind::Contraction
               : OpKind::Sum;
  return OpKind::Unknown;
}
