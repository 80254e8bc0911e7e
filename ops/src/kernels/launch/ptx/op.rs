//! Inline assembly as an op of CubeCL's compiler, which lowers to LLVM's.
//!
//! CubeCL's `gpu_asm!` needs its feature `cuda-cpp`, which would send every kernel of an application through NVRTC.

use ::cubecl::ir::interfaces::side_effects::{MemoryEffect, MemoryEffectsOp};
use cubecl_llvm::shared::to_llvm::prelude::*;
use pliron::builtin::attributes::StringAttr;
use pliron_llvm::llvm_attrs::{LlvmAttrValue, LlvmAttributesAttr};
use pliron_llvm::types::{StructLayout, StructType};

#[pliron_op(
    name = "argand.ptx",
    format,
    attributes = (argand_ptx_template: StringAttr, argand_ptx_constraints: StringAttr),
    verifier = "succ"
)]
struct PtxOp;

/// Appends the `template`, whose `constraints` are written as LLVM has them. It has no result or several, each with
/// the type of the last input.
pub(super) fn emit(
    scope: &Scope,
    template: &str,
    constraints: &str,
    inputs: Vec<Value>,
) -> Vec<Value> {
    let ctx = scope.ctx_mut();
    let results = vec![inputs[inputs.len() - 1].get_type(ctx); constraints.matches('=').count()];
    let op = Operation::new(ctx, PtxOp::get_concrete_op_info(), results, inputs, Vec::new(), 0);
    let ptx = PtxOp { op };
    ptx.set_attr_argand_ptx_template(ctx, template.to_owned().into());
    ptx.set_attr_argand_ptx_constraints(ctx, constraints.to_owned().into());
    scope.register(&ptx);
    op.results(scope.ctx())
}

/// It may read what its pointers point to, and write through the first.
#[op_interface_impl]
impl MemoryEffectsOp for PtxOp {
    fn memory_effects(&self, ctx: &Context) -> Vec<MemoryEffect> {
        let pointers = || self.op.operands(ctx).into_iter().filter(|input| input.is_ptr(ctx));
        pointers()
            .map(MemoryEffect::Read)
            .chain(pointers().take(1).map(MemoryEffect::Write))
            .collect()
    }
}

#[op_interface_impl]
impl ToLLVMDialect for PtxOp {
    fn rewrite(
        &self,
        ctx: &mut Context,
        rewriter: &mut DialectConversionRewriter,
        _: &OperandsInfo,
    ) -> Result<()> {
        let [template, constraints] =
            [self.get_attr_argand_ptx_template(ctx), self.get_attr_argand_ptx_constraints(ctx)]
                .map(|text| text.expect("it was set").as_str().to_owned());
        let (inputs, results) = (self.op.operands(ctx), self.op.results(ctx));
        let fields = results.iter().map(|result| cube_type_to_llvm(ctx, result.get_type(ctx)));
        let returned = match results.len() {
            0 => VoidType::get(ctx).into(),
            _ => StructType::get_unnamed(ctx, (fields.collect(), StructLayout::Unpacked)).into(),
        };
        let asm = llvm::InlineAsmOp::new(ctx, returned, inputs, &template, &constraints, true);
        // LLVM must not copy an instruction of a whole plane into branches that its units take apart.
        let mut attributes = LlvmAttributesAttr::new();
        attributes.set("convergent", LlvmAttrValue::Unit);
        asm.set_attr_llvm_inline_asm_attrs(ctx, attributes);
        let all = insert(ctx, rewriter, &asm);
        let field = |at| {
            let op = llvm::ExtractValueOp::new(ctx, all, vec![at as u32])?;
            Ok(insert(ctx, rewriter, &op))
        };
        let values = (0..results.len()).map(field).collect::<Result<_>>()?;
        rewriter.replace_operation_with_values(ctx, self.op, values);
        Ok(())
    }
}
