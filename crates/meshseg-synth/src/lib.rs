//! Generated articulated figures with known parts and joints.
