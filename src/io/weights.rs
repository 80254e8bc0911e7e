//! The weights of a module, as PyTorch's `state_dict` in a safetensors file.

use std::collections::BTreeMap;
use std::path::Path;

use argand_backends::element_shape;
use argand_backends::table::Table;
use argand_ops::expr::Kind;
use burn_core::module::Module;
use burn_core::tensor::{BoolStore, DType, TensorData};
use burn_store::burn_pack::Tensor as Packed;
use burn_store::{BurnToPyTorchAdapter, ModuleSnapshot, PathFilter, PyTorchToBurnAdapter, bridge};

use super::safetensors::{Entry, SafetensorsFile, write};
use super::values::{converted, from_reals, with_an_axis};
use super::{Attempt, in_file, listed, under_name};
use crate::{ComplexData, Error};

/// Options of [`load_weights_with`].
#[derive(Default)]
#[non_exhaustive]
pub struct LoadOptions<'a> {
    rename: Option<Box<Rename<'a>>>,
    allow_partial: bool,
    allow_unused: bool,
    cast: bool,
}

type Rename<'a> = dyn Fn(&str) -> Option<String> + 'a;

impl<'a> LoadOptions<'a> {
    /// The defaults: the file and the module have the same names, and the file's precisions hold.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives the module's name for each name in the file, or `None` to leave that tensor out.
    #[must_use]
    pub fn rename(self, rename: impl Fn(&str) -> Option<String> + 'a) -> Self {
        Self { rename: Some(Box::new(rename)), ..self }
    }

    /// Parameters that the file lacks keep their values.
    #[must_use]
    pub fn allow_partial(self) -> Self {
        Self { allow_partial: true, ..self }
    }

    /// Tensors that the module lacks are left out.
    #[must_use]
    pub fn allow_unused(self) -> Self {
        Self { allow_unused: true, ..self }
    }

    /// Rounds each tensor to the precision that its parameter has now.
    #[must_use]
    pub fn cast_to_module_dtype(self) -> Self {
        Self { cast: true, ..self }
    }
}

/// Loads what PyTorch saved with `safetensors.torch.save_file(model.state_dict(), path)`.
///
/// A complex parameter takes a `C64` tensor, a real one with a last axis of 2 for the parts, or a real
/// one of its own shape. Burn's real layers get the transposes and the names that they need. After an
/// error the module is unchanged.
pub fn load_weights(module: &mut impl Module, path: impl AsRef<Path>) -> Result<(), Error> {
    load_weights_with(module, path, LoadOptions::new())
}

/// [`load_weights`] with options.
pub fn load_weights_with(
    module: &mut impl Module,
    path: impl AsRef<Path>,
    options: LoadOptions,
) -> Result<(), Error> {
    let mut file = SafetensorsFile::open(&path)?;
    in_file(path.as_ref(), || {
        let pairs = matched(slots(module), file.names(), &options)?;
        let (devices, mut tensors) = (module.devices(), Vec::new());
        for (Slot { kind, tensor, .. }, name) in pairs {
            let data = under_name(&name, || {
                let mut data = fitted(file.entry(&name)?, kind, &tensor)?;
                if options.cast || !tensor.dtype.is_float() {
                    data = converted(data, tensor.dtype)?;
                }
                for device in devices.iter().filter(|_| data.dtype() != tensor.dtype) {
                    Table::of(device)?.precision("load_weights", data.dtype())?;
                }
                Ok(data)
            })?;
            tensors.push(bridge::from_data(data, tensor.name, None));
        }
        match module.apply(tensors, None, Some(Box::new(PyTorchToBurnAdapter)), true).errors.pop() {
            Some(error) => Err(error.into()),
            None => Ok(()),
        }
    })
}

/// Saves what PyTorch loads with `model.load_state_dict(safetensors.torch.load_file(path))`.
///
/// Complex parameters are written as by [`write_safetensors`](super::write_safetensors).
pub fn save_weights(module: &impl Module, path: impl AsRef<Path>) -> Result<(), Error> {
    let entry = |Slot { name, kind, tensor }| {
        let data = bridge::into_data(tensor)?;
        let entry = match kind {
            Kind::Complex => Entry::Complex(ComplexData { interleaved: data }),
            Kind::Real if data.dtype().is_bool() => {
                Entry::Real(data.try_cast(DType::Bool(BoolStore::U8))?)
            }
            Kind::Real => Entry::Real(data),
        };
        Ok((name, entry))
    };
    let entries = in_file(path.as_ref(), || {
        slots(module).into_iter().map(entry).collect::<Attempt<Vec<_>>>()
    })?;
    write(path.as_ref(), &entries)
}

/// A parameter, under PyTorch's name and in its layout.
struct Slot {
    name: String,
    kind: Kind,
    /// Its storage, which is not read until it is needed.
    tensor: Packed,
}

fn slots(module: &impl Module) -> Vec<Slot> {
    fn is_complex(_: &str, containers: &str) -> bool {
        containers.ends_with("Struct:ComplexParam")
            || containers.ends_with("Struct:ComplexRunningState")
    }
    let of = |kind, filter| {
        let filter = Some(PathFilter::new().with_predicate(filter));
        module.collect(filter, Some(Box::new(BurnToPyTorchAdapter)), true).into_iter().map(
            move |tensor| {
                let name = match kind {
                    Kind::Complex => tensor.name.rsplit_once('.').map_or("", |(owner, _)| owner),
                    Kind::Real => &tensor.name,
                };
                Slot { name: name.to_owned(), kind, tensor }
            },
        )
    };
    let reals = of(
        Kind::Real,
        (|path, containers| !is_complex(path, containers)) as fn(&str, &str) -> bool,
    );
    of(Kind::Complex, is_complex).chain(reals).collect()
}

/// Each slot that the file fills, with its name there.
fn matched(
    slots: Vec<Slot>,
    names: &[String],
    options: &LoadOptions,
) -> Attempt<Vec<(Slot, String)>> {
    let mut left = BTreeMap::new();
    for name in names {
        let Some(own) = options.rename.as_ref().map_or(Some(name.clone()), |rename| rename(name))
        else {
            continue;
        };
        if let Some(other) = left.insert(own, name.clone()) {
            return Err(format!("`{other}` and `{name}` are renamed to the same").into());
        }
    }
    let (mut pairs, mut missing) = (Vec::new(), Vec::new());
    for slot in slots {
        match left.remove(&slot.name) {
            Some(name) => pairs.push((slot, name)),
            None => missing.push(slot.name),
        }
    }
    // Burn's batch norms, and ours, do not count their batches.
    let unused: Vec<_> =
        left.into_keys().filter(|name| !name.ends_with("num_batches_tracked")).collect();
    if (missing.is_empty() || options.allow_partial) && (unused.is_empty() || options.allow_unused)
    {
        return Ok(pairs);
    }
    let (missing, unused) = (listed(&missing), listed(&unused));
    Err(format!("the file lacks {missing}, and the module lacks {unused}; see `LoadOptions`")
        .into())
}

/// The storage of `entry` as a parameter of this `kind`, if it is one like `now`.
fn fitted(entry: Entry, kind: Kind, now: &Packed) -> Attempt<TensorData> {
    let wanted = element_shape(&now.shape, kind);
    let class = |dtype: DType| (dtype.is_float(), dtype.is_bool());
    let (found, data) = match (entry, kind) {
        (Entry::Complex(_), Kind::Real) => {
            return Err("it is complex, and the parameter is real".into());
        }
        (Entry::Complex(data), Kind::Complex) => (data.shape().to_vec(), data.interleaved),
        (Entry::Real(data), _) if class(data.dtype()) != class(now.dtype) => {
            let (found, wanted) = (data.dtype().name(), now.dtype.name());
            return Err(format!("it has the dtype {found}, and the parameter has {wanted}").into());
        }
        (Entry::Real(data), Kind::Real) => (data.shape().to_vec(), data),
        (Entry::Real(data), Kind::Complex) if data.shape()[..] == wanted[..] => {
            (wanted.clone(), from_reals(data)?.interleaved)
        }
        (Entry::Real(data), Kind::Complex) => match data.shape().as_slice() {
            [shape @ .., 2] if with_an_axis(shape) == wanted => {
                let (bytes, _, dtype) = data.into_parts();
                (wanted.clone(), TensorData::from_bytes(bytes, now.shape.clone(), dtype))
            }
            shape => (shape.to_vec(), data),
        },
    };
    if found != wanted {
        return Err(format!("it has the shape {found:?}, and the parameter has {wanted:?}").into());
    }
    Ok(data)
}
