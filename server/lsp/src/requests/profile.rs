//! The data of a flame graph, for a client that draws its own.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use telomare_report::{Report, Witness, plain_session};

use crate::convert::ClientFile;
use crate::revision::Revision;

/// The turn with the highest peak and the slowest one. It needs a thorough report on a program that compiles.
pub fn of(revision: &Revision, report: &Report) -> Option<Value> {
    let program = report.program.as_ref()?;
    let (largest, slowest) = (program.largest.as_ref()?, program.slowest.as_ref()?);
    let (mut files, mut definitions) = (BTreeMap::new(), BTreeMap::new());
    for &id in largest.profile.iter().chain(&slowest.profile).flat_map(|(calls, _)| calls) {
        let definition = &report.function(id).definition;
        let module = &report.modules[definition.span.module];
        let file =
            files.entry(module.name()).or_insert_with(|| ClientFile::of(module, revision.abilities.encoding));
        definitions.entry(id.index()).or_insert_with(|| {
            let location = file.as_ref().map(|file| file.location(definition.span.range));
            json!({"name": definition.name, "module": module.name(), "location": location})
        });
    }
    Some(json!({"definitions": definitions, "cells": turn(largest), "steps": turn(slowest)}))
}

fn turn(witness: &Witness) -> Value {
    let stacks = witness.profile.iter().map(|(calls, figure)| {
        json!({"calls": Vec::from_iter(calls.iter().map(|id| id.index())), "figure": figure})
    });
    json!({"session": plain_session(&witness.lines), "stacks": Vec::from_iter(stacks)})
}
