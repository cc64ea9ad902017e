//! The shapes are worth timing: no level folds them away.

use anyhow::Result;
use planish::{Options, Target};
use planish_benches::{LEVELS, Shape};

#[test]
fn objects_grow_with_their_shapes() -> Result<()> {
    for shape in Shape::ALL {
        let [small, large] = [500, 50].map(|divisor| shape.build(shape.full_size / divisor));
        let (small, large) = (small?, large?);
        for level in LEVELS {
            let options = Options::new(Target::host()?).level(level);
            let small = planish::compile(&small, &options)?.len();
            let large = planish::compile(&large, &options)?.len();
            assert!(large > 3 * small, "{} at {level:?}: {small} and {large} bytes", shape.name);
        }
    }
    Ok(())
}
