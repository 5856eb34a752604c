//! A file's objects, and the connections between them.

use std::collections::BTreeMap;

use super::record::Record;

pub(super) type Id = i64;

/// The scene's root.
pub(super) const SCENE: Id = 0;

#[derive(Default)]
pub(super) struct Objects {
    objects: Vec<Record>,
    connections: Vec<Record>,
}

/// Control characters part a name from its class, so a name can have none.
pub(super) fn plain(name: &str) -> String {
    name.replace(char::is_control, "_")
}

impl Objects {
    /// `kind` is the record's name, the class and the subclass.
    pub fn add(
        &mut self,
        kind: [&'static str; 3],
        name: &str,
        fill: impl FnOnce(Record) -> Record,
    ) -> Id {
        let ([record, class, subclass], id) = (kind, 1_000_000 + self.objects.len() as Id);
        self.objects.push(fill(
            Record::new(record)
                .value(id)
                .value(format!("{}\0\x01{class}", plain(name)))
                .value(subclass),
        ));
        id
    }

    pub fn connect(&mut self, child: Id, parent: Id) {
        self.connections.push(Record::new("C").value("OO").value(child).value(parent));
    }

    pub fn drive(&mut self, child: Id, parent: Id, property: &str) {
        self.connections
            .push(Record::new("C").value("OP").value(child).value(parent).value(property));
    }

    pub fn into_records(self) -> [Record; 3] {
        let mut counts = BTreeMap::from([("GlobalSettings", 1)]);
        self.objects.iter().for_each(|object| *counts.entry(object.name).or_default() += 1);
        let kinds = counts
            .iter()
            .map(|(&kind, &count)| Record::new("ObjectType").value(kind).field("Count", count));
        [
            Record::new("Definitions")
                .field("Version", 100)
                .field("Count", counts.values().sum::<i32>())
                .with(kinds),
            Record::new("Objects").with(self.objects),
            Record::new("Connections").with(self.connections),
        ]
    }
}
