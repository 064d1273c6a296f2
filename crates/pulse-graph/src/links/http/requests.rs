//! Requests that code makes, through a client library or a wrapper of its own.

use pulse_syntax::Form;

use super::super::End;
use super::super::calls::{Call, UNKNOWN_PART};
use super::address::METHODS;
use super::routes::methods_in;
use super::{Address, Endpoint};
use crate::resolve::{Expression, Resolver};

/// A call that is given a URL makes a request if its name holds one of these.
const REQUEST_WORDS: &[&str] = &[
    "ajax", "api", "axios", "call", "exchange", "fetch", "http", "request", "send", "swr",
    "urlopen",
];
const REQUEST_NAMES: &[&str] = &["client", "eventsource", "got", "ky", "open", "stream", "uri"];
/// These default to `GET`.
const GET_BY_DEFAULT: &[&str] = &["fetch", "useswr", "eventsource"];
const BASE_KEYS: &[&str] = &["baseurl", "base_url", "prefixurl", "baseaddress", "base_uri", "url"];

pub(super) fn read<'w>(resolver: &Resolver<'w>, call: Call<'w>) -> Vec<Endpoint<'w>> {
    let name = call.name();
    let named_method =
        METHODS.iter().copied().find(|method| name.starts_with(&method.to_lowercase()));
    let is_request = named_method.is_some()
        || call.receiver_name().eq_ignore_ascii_case("http")
        || REQUEST_NAMES.contains(&name.as_str())
        || REQUEST_WORDS.iter().any(|word| name.contains(word));
    if !is_request {
        return Vec::new();
    }
    let urls = urls(resolver, call);
    if urls.is_empty() {
        return Vec::new();
    }

    // `webClient.post().uri(…)`, and Ruby's `Net::HTTP::Post.new(…)`.
    let from_receiver = || {
        let receiver = call.receiver()?;
        methods_in(Call::of(receiver).map_or(receiver, |earlier| earlier.callee)).pop()
    };
    let from_arguments = || {
        call.arguments()
            .flat_map(|it| methods_in(resolver.origin(it)).into_iter().chain(methods_in(it)))
            .next()
    };
    let method = (named_method.or_else(from_arguments).or_else(from_receiver)).or_else(|| {
        (GET_BY_DEFAULT.contains(&name.as_str()) && has_no_hidden_options(call)).then_some("GET")
    });
    let end = End::caller(call.whole);
    urls.iter()
        .map(|url| Endpoint { address: Address::new(method, url), end: end.clone() })
        .collect()
}

/// The URLs in the first argument that has any, each after the base that the client was made with.
fn urls<'w>(resolver: &Resolver<'w>, call: Call<'w>) -> Vec<String> {
    let base = base_url(resolver, call);
    // C# and Retrofit leave the leading slash out, as do clients with a base.
    let may_be_relative = base.is_some() || call.name().ends_with("async");
    let is_url = |text: &String| {
        let has_path = text.contains('/') || (may_be_relative && text != UNKNOWN_PART);
        let is_rooted =
            text.starts_with('/') || text.starts_with(UNKNOWN_PART) || text.starts_with("http");
        has_path && (is_rooted || may_be_relative) && !text.contains(char::is_whitespace)
    };
    let arguments = call
        .named(&["url", "uri", "path", "endpoint"])
        .into_iter()
        .chain(call.positional().take(3));
    let arguments = arguments.filter(|it| !matches!(resolver.origin(*it).form(), Form::List(_)));
    let mut urls =
        arguments.map(|it| resolver.texts(it).into_iter().filter(is_url).collect::<Vec<_>>());
    let complete = |url: String| match &base {
        Some(base) if !url.contains("://") => format!("{base}/{url}"),
        _ => url,
    };
    urls.find(|urls| !urls.is_empty()).unwrap_or_default().into_iter().map(complete).collect()
}

fn base_url<'w>(resolver: &Resolver<'w>, call: Call<'w>) -> Option<String> {
    let made = Call::of(resolver.origin(call.receiver().unwrap_or(call.callee)))?;
    resolver.texts(made.named(BASE_KEYS)?).into_iter().next()
}

/// Options passed as a variable, or spread in, may set a method that cannot be seen here.
fn has_no_hidden_options(call: Call) -> bool {
    let is_plain = |options: Expression| match options.form() {
        Form::List(parts) => parts
            .iter()
            .all(|id| matches!(options.to(*id).form(), Form::Pair { key, .. } if key != "method")),
        _ => false,
    };
    call.arguments().skip(1).all(is_plain)
}
