//! The library's types as JSON Schema, from which its TypeScript declarations are generated.

use napi::Env;
use napi_derive::napi;
use schemars::generate::SchemaSettings;

use crate::{chunk, job};

/// An object with the schema of every type that the library takes or returns, by name.
#[napi]
pub fn schemas(env: &Env) -> napi::Result<String> {
    let mut results = SchemaSettings::draft07().for_serialize().into_generator();
    results.subschema_for::<job::Failure>();
    results.subschema_for::<chunk::Chunk>();
    job::reply_now(env, || Ok(results.take_definitions(true)))
}
