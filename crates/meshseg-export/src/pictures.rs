//! Textures' images, in the forms that a file can hold.

use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;
use std::rc::Rc;

use image::imageops::FilterType;
use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};
use meshseg_io::{Look, Map};

const KTX2: &[u8] = b"\xabKTX 20";

/// An image file's content.
pub(crate) struct Picture {
    pub name: String,
    pub bytes: Vec<u8>,
    /// None for KTX2.
    pub format: Option<ImageFormat>,
}

impl Picture {
    pub fn mime_type(&self) -> &'static str {
        self.format.map_or("image/ktx2", |format| format.to_mime_type())
    }

    fn decoded(&self) -> Option<DynamicImage> {
        image::load_from_memory_with_format(&self.bytes, self.format?).ok()
    }

    fn png(name: String, image: &DynamicImage) -> Option<Rc<Self>> {
        let mut bytes = Cursor::new(Vec::new());
        image.write_to(&mut bytes, ImageFormat::Png).ok()?;
        Some(Rc::new(Self { name, bytes: bytes.into_inner(), format: Some(ImageFormat::Png) }))
    }
}

/// One component of a new image, as an image of the look and its component. Without that it is
/// the image's brightness or, for an alpha, any alpha that it has.
pub(crate) type Ingredient = Option<(usize, Option<usize>)>;

pub(crate) fn ingredient(map: Option<&Map>) -> Ingredient {
    map.map(|map| (map.image, map.component))
}

pub(crate) struct Pictures<'a> {
    look: &'a Look,
    folder: Option<&'a Path>,
    found: HashMap<usize, Option<Rc<Picture>>>,
    converted: HashMap<usize, Option<Rc<Picture>>>,
    mixed: HashMap<[Ingredient; 4], Option<Rc<Picture>>>,
    pub warnings: Vec<String>,
}

impl<'a> Pictures<'a> {
    pub fn new(look: &'a Look, folder: Option<&'a Path>) -> Self {
        let missing = |name| {
            format!(
                "the material library \"{name}\" is missing, so its materials are grey; put it beside the mesh"
            )
        };
        let (found, converted, mixed) = Default::default();
        Self {
            look,
            folder,
            found,
            converted,
            mixed,
            warnings: look.missing.iter().map(missing).collect(),
        }
    }

    fn leave_out(&mut self, image: usize, fault: &str) {
        let warning =
            format!("the texture \"{}\" is left out: {fault}", self.look.images[image].name);
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// An image as it is. Only what is an image is taken, whatever an asset names.
    fn original(&mut self, number: usize) -> Option<Rc<Picture>> {
        if let Some(found) = self.found.get(&number) {
            return found.clone();
        }
        let image = self.look.images.get(number)?;
        let file = image.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let picture = image.bytes(self.folder).map(|bytes| {
            // TGA has no signature.
            let named =
                ImageFormat::from_path(file).ok().filter(|&format| format == ImageFormat::Tga);
            let (name, signed) = (
                file.rsplit_once('.').map_or(file, |parts| parts.0),
                image::guess_format(&bytes).ok(),
            );
            let picture = Picture { name: name.into(), format: signed.or(named), bytes };
            (signed.is_some() || picture.bytes.starts_with(KTX2) || picture.decoded().is_some())
                .then(|| Rc::new(picture))
        });
        match &picture {
            None => self.leave_out(number, "it is missing from the asset's folder; put it there, or give its folder with --textures"),
            Some(None) => self.leave_out(number, "it is damaged or no known image; save it as PNG or JPEG"),
            Some(Some(_)) => {}
        }
        self.found.entry(number).or_insert(picture.flatten()).clone()
    }

    fn decoded(&mut self, number: usize) -> Option<DynamicImage> {
        let decoded = self.original(number)?.decoded();
        if decoded.is_none() {
            self.leave_out(
                number,
                "this kind of file cannot hold its format; save it as PNG or JPEG",
            );
        }
        decoded
    }

    /// An image as it is, if the file `can_hold` its format, and otherwise as a PNG.
    pub fn whole(
        &mut self,
        number: usize,
        can_hold: impl Fn(Option<ImageFormat>) -> bool,
    ) -> Option<Rc<Picture>> {
        let original = self.original(number)?;
        if can_hold(original.format) {
            return Some(original);
        }
        if !self.converted.contains_key(&number) {
            let png = self
                .decoded(number)
                .and_then(|own| Picture::png(original.name.clone(), &own.into_rgba8().into()));
            self.converted.insert(number, png);
        }
        self.converted[&number].clone()
    }

    /// A PNG whose red, green, blue and alpha come from these, and are full where there is none.
    pub fn mixed(&mut self, ingredients: [Ingredient; 4]) -> Option<Rc<Picture>> {
        if !self.mixed.contains_key(&ingredients) {
            let picture = self.mix(ingredients);
            self.mixed.insert(ingredients, picture);
        }
        self.mixed[&ingredients].clone()
    }

    fn mix(&mut self, ingredients: [Ingredient; 4]) -> Option<Rc<Picture>> {
        let mut numbers = Vec::from_iter(ingredients.iter().flatten().map(|own| own.0));
        numbers.dedup();
        let sources =
            Vec::from_iter(numbers.into_iter().filter_map(|own| Some((own, self.decoded(own)?))));
        let (first, largest) = sources.iter().max_by_key(|own| own.1.width() * own.1.height())?;
        let (width, height) = (largest.width(), largest.height());
        let mut mixed = RgbaImage::from_pixel(width, height, Rgba([u8::MAX; 4]));
        for (number, source) in &sources {
            let pixels = source.resize_exact(width, height, FilterType::Triangle).into_rgba8();
            for (place, own) in ingredients.iter().enumerate() {
                let Some((_, component)) = own.filter(|own| own.0 == *number) else { continue };
                let component = component.unwrap_or(if place == 3 && source.color().has_alpha() {
                    3
                } else {
                    1
                });
                mixed
                    .pixels_mut()
                    .zip(pixels.pixels())
                    .for_each(|(to, from)| to[place] = from[component]);
            }
        }
        Picture::png(self.original(*first)?.name.clone(), &mixed.into())
    }
}

/// Numbers the pictures that go into a file.
#[derive(Default)]
pub(crate) struct Album {
    pub pictures: Vec<Rc<Picture>>,
    numbers: HashMap<*const Picture, usize>,
}

impl Album {
    pub fn number(&mut self, picture: Rc<Picture>) -> usize {
        *self.numbers.entry(Rc::as_ptr(&picture)).or_insert_with(|| {
            self.pictures.push(picture);
            self.pictures.len() - 1
        })
    }
}
