//! Loading the weights of a module, from PyTorch's `state_dict` in a safetensors file.

use std::collections::{BTreeMap, BTreeSet};
#[cfg(not(target_family = "wasm"))]
use std::path::Path;
use std::sync::Mutex;

use argand_backends::element_shape;
use argand_backends::table::Table;
use argand_ops::expr::Kind;
use burn_core::module::Module;
use burn_core::tensor::{DType, TensorData};
use burn_store::burn_pack::Tensor as Packed;
use burn_store::{BurnToPyTorchAdapter, ModuleSnapshot, PathFilter, PyTorchToBurnAdapter, bridge};

use super::array::Array;
use super::safetensors::SafetensorsFile;
use super::{IoResult, in_file, listed, under_name};
use crate::Error;

/// How [`load_weights_from_bytes`] and its forms for a path match a file with a module.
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

/// [`load_weights_from_bytes`] for the file at `path`, with the default options.
#[cfg(not(target_family = "wasm"))]
pub fn load_weights(module: &mut impl Module, path: impl AsRef<Path>) -> Result<(), Error> {
    load_weights_with(module, path, LoadOptions::new())
}

/// [`load_weights`] with options.
#[cfg(not(target_family = "wasm"))]
pub fn load_weights_with(
    module: &mut impl Module,
    path: impl AsRef<Path>,
    options: LoadOptions,
) -> Result<(), Error> {
    load(module, SafetensorsFile::open(path)?, options)
}

/// Loads what PyTorch saved with `safetensors.torch.save_file(model.state_dict(), path)`, or with
/// `save_model`. Each of several tied parameters gets its own copy of the values.
///
/// A complex parameter takes a `C64` tensor, a real one with a last axis of 2 for the parts, or a real
/// one of its own shape. Burn's real layers get the transposes and the names that they need. After an
/// error the module is unchanged.
pub fn load_weights_from_bytes(
    module: &mut impl Module,
    bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    options: LoadOptions,
) -> Result<(), Error> {
    load(module, SafetensorsFile::from_bytes(bytes)?, options)
}

fn load(
    module: &mut impl Module,
    mut file: SafetensorsFile,
    options: LoadOptions,
) -> Result<(), Error> {
    in_file(&file.path.clone(), || {
        let pairs = matched(slots(module), &file, &options)?;
        let (devices, mut tensors) = (module.devices(), Vec::new());
        for (Slot { kind, tensor, .. }, name) in pairs {
            let data = under_name(&name, || {
                let (array, reader) = file.array(&name)?;
                let array = fitted(array, kind, &tensor)?;
                let dtype = if options.cast || !tensor.dtype.is_float() {
                    tensor.dtype
                } else {
                    array.dtype
                };
                for device in devices.iter().filter(|_| dtype != tensor.dtype) {
                    Table::of(device)?.precision("load_weights", dtype)?;
                }
                array.read(reader, kind, dtype)
            })?;
            tensors.push(handed_over(data, tensor.name));
        }
        match module.apply(tensors, None, Some(Box::new(PyTorchToBurnAdapter)), true).errors.pop() {
            Some(error) => Err(error.into()),
            None => Ok(()),
        }
    })
}

/// Burn clones the tensors that it applies. A clone of this one does not copy the values.
fn handed_over(data: TensorData, name: String) -> Packed {
    let (dtype, shape, data) = (data.dtype(), data.shape().clone(), Mutex::new(Some(data)));
    let take =
        move || Ok(data.lock().ok().and_then(|mut data| data.take()).expect("it is applied once"));
    bridge::deferred(name, dtype, shape, None, take)
}

/// A parameter, under PyTorch's name and in its layout.
pub(super) struct Slot {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// Its storage, which is not read until it is needed.
    pub(super) tensor: Packed,
}

pub(super) fn slots(module: &impl Module) -> Vec<Slot> {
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
    file: &SafetensorsFile,
    options: &LoadOptions,
) -> IoResult<Vec<(Slot, String)>> {
    let renamed =
        |name: &String| options.rename.as_ref().map_or(Some(name.clone()), |rename| rename(name));
    let mut stored = BTreeMap::new();
    for name in file.names() {
        if let Some(other) = renamed(name).and_then(|own| stored.insert(own, name)) {
            return Err(format!("`{other}` and `{name}` are renamed to the same").into());
        }
    }
    let tied: BTreeMap<_, _> =
        file.aliases().filter_map(|(alias, name)| Some((renamed(alias)?, name))).collect();
    let (mut pairs, mut missing, mut used) = (Vec::new(), Vec::new(), BTreeSet::new());
    for slot in slots {
        match stored.get(&slot.name).or(tied.get(&slot.name)) {
            Some(&name) => {
                used.insert(name);
                pairs.push((slot, name.clone()));
            }
            None => missing.push(slot.name),
        }
    }
    // Burn's batch norms, and ours, do not count their batches.
    stored.retain(|own, name| !used.contains(name) && !own.ends_with("num_batches_tracked"));
    let unused: Vec<_> = stored.into_keys().collect();
    if (missing.is_empty() || options.allow_partial) && (unused.is_empty() || options.allow_unused)
    {
        return Ok(pairs);
    }
    let (missing, unused) = (listed(&missing), listed(&unused));
    Err(format!("the file lacks {missing}, and the module lacks {unused}; see `LoadOptions`")
        .into())
}

/// The array as the values of a parameter of this `kind`, if it is one like `now`.
fn fitted(array: Array, kind: Kind, now: &Packed) -> IoResult<Array> {
    let wanted = element_shape(&now.shape, kind);
    let class = |dtype: DType| (dtype.is_float(), dtype.is_bool());
    if (array.kind, kind) == (Kind::Complex, Kind::Real) {
        return Err("it is complex, and the parameter is real".into());
    }
    if class(array.dtype) != class(now.dtype) {
        let (found, wanted) = (array.dtype.name(), now.dtype.name());
        return Err(format!("it has the dtype {found}, and the parameter has {wanted}").into());
    }
    let pairs = match array.shape.as_slice() {
        [shape @ .., 2] if array.kind != kind => Some(Array::new(shape, kind, array.dtype)?),
        _ => None,
    };
    let found = array.shape.clone();
    let fitting = [array].into_iter().chain(pairs).find(|array| array.shape == wanted);
    Ok(fitting.ok_or(format!("it has the shape {found:?}, and the parameter has {wanted:?}"))?)
}
