//! Shows a mesh in parts: as a web page that opens offline, and as a picture that needs no browser.
//!
//! A [`Scene`] prepares the mesh once. [`Scene::picture`] draws it, and a [`Page`] packs it into
//! the viewer, whose source is in the `viewer` folder of this crate's repository.
//!
//! ```
//! use meshseg_report::{Page, Scene};
//!
//! let figure = meshseg_synth::FigureSpec::default().generate();
//! let scene = Scene::new(&figure.poses, &figure.labels);
//!
//! let png = scene.picture(|part| if part % 2 == 0 { [66, 133, 214] } else { [245, 150, 50] });
//! assert!(png.starts_with(b"\x89PNG"));
//!
//! // The page's kind says which arrays and details the viewer expects.
//! let page = Page::new(&scene).with_face_values("error", |_face| 0.0);
//! let html = page.html("segment", &serde_json::json!({ "clips": [] }));
//! assert!(html.contains(r#"id="array-error""#));
//! ```

mod display_mesh;
mod merging;
mod page;
mod picture;
mod scene;
mod thinning;
mod viewpoint;

pub use page::{Page, is_page};
pub use scene::Scene;
