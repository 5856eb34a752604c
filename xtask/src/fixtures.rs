use meshseg::io::{Staged, write_labels, write_obj};
use meshseg::mesh::Frame;
use meshseg_synth::FigureSpec;

/// Writes the default figure as one OBJ file for each pose, with its true parts beside them.
pub fn run() -> anyhow::Result<()> {
    let (figure, folder) = (FigureSpec::default().generate(), crate::root().join("fixtures"));
    let mut staged = Staged::new(&[]);
    for (number, frame) in figure.poses.frames().iter().enumerate() {
        // Four decimals are finer than the figure's noise, and keep the files small.
        let rounded = Frame::F64(
            frame.points().map(|point| ((point * 1e4).round() / 1e4).to_array()).collect(),
        );
        staged.write(&folder.join(format!("dog/pose{number}.obj")), |out| {
            write_obj(out, &rounded, figure.poses.polygons())
        })?;
    }
    let labels = figure.labels.labels().iter().map(|&part| part.into());
    staged.write(&folder.join("dog.true.seg"), |out| write_labels(out, labels))?;
    Ok(staged.commit()?)
}
