//! One side of a link as an organisation's cluster stores it, and the keys by which it is found.
//!
//! Both are stored data, so neither their serialised form nor the keys may change.

use pulse_store::Node;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::findings::{Fact, Finding};
use super::http::{Address, Traffic, WrittenAddress};
use super::{End, Kind, Links, Slot};
use crate::codebase::File;
use crate::{Codebase, Leads};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PublishedEnd {
    #[serde(flatten)]
    role: Role,
    line: u32,
    /// The first and last line of the code behind it, as far as that is in the same file.
    spans: Vec<(u32, u32)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "camelCase")]
enum Role {
    Route(WrittenAddress),
    Request(WrittenAddress),
    Sender {
        topic: String,
    },
    Listener {
        topic: String,
    },
    GrpcServer {
        service: String,
    },
    GrpcClient {
        service: String,
    },
    /// From a later Pulse.
    #[serde(other)]
    Unknown,
}

/// The ends in each file, by its id. Requests that certainly stay in the repository are left out.
pub(crate) fn published_ends(codebase: &Codebase) -> FxHashMap<usize, Vec<PublishedEnd>> {
    let findings = codebase.findings(Slot::WorkingTree);
    let traffic = Traffic::of(&findings);
    let mut ends: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for Finding { fact, end } in findings {
        let role = match fact {
            Fact::Route(address) => Role::Route(address.written()),
            Fact::Request(address) if !traffic.stays_inside(&address) => {
                Role::Request(address.written())
            }
            Fact::Sends(topic) => Role::Sender { topic },
            Fact::Listens(topic) => Role::Listener { topic },
            Fact::GrpcServer(service) => Role::GrpcServer { service },
            Fact::GrpcClient(service) => Role::GrpcClient { service },
            _ => continue,
        };
        let spans = end.spans.iter().filter(|(file, _)| *file == end.file);
        let spans = spans.map(|(_, lines)| (*lines.start(), *lines.end())).collect();
        ends.entry(end.file.id).or_default().push(PublishedEnd { role, line: end.line, spans });
    }
    ends
}

impl PublishedEnd {
    pub(crate) fn keys(&self) -> Vec<String> {
        match &self.role {
            Role::Route(address) => address.read().keys("route"),
            Role::Request(address) => address.read().keys("request"),
            Role::Listener { topic } => vec![listener_key(topic)],
            Role::GrpcClient { service } => vec![client_key(service)],
            Role::Sender { .. } | Role::GrpcServer { .. } | Role::Unknown => Vec::new(),
        }
    }

    pub(super) fn in_file<'w>(&self, file: &'w File) -> Option<Finding<'w>> {
        let fact = match self.role.clone() {
            Role::Route(address) => Fact::Route(address.read()),
            Role::Request(address) => Fact::Request(address.read()),
            Role::Sender { topic } => Fact::Sends(topic),
            Role::Listener { topic } => Fact::Listens(topic),
            Role::GrpcServer { service } => Fact::GrpcServer(service),
            Role::GrpcClient { service } => Fact::GrpcClient(service),
            Role::Unknown => return None,
        };
        let spans = self.spans.iter().map(|&(first, last)| (file, first..=last)).collect();
        Some(fact.at(End { file, line: self.line, spans }))
    }
}

impl<'w> Links<'w> {
    /// Every end that offers something, whether or not a user of it is known.
    pub(crate) fn providers(&self) -> impl Iterator<Item = &End<'w>> {
        let provides = |it: &&Finding| match &it.fact {
            Fact::Route(address) | Fact::DescribedRoute(address) => address.is_distinctive(),
            fact => matches!(fact, Fact::Sends(_) | Fact::GrpcServer(_)),
        };
        self.findings.iter().filter(provides).map(|finding| &finding.end)
    }

    /// Adds leads to the users of what is `touched`. A gRPC method may be anywhere in its part.
    pub(crate) fn add_leads(
        &self,
        leads: &mut Leads,
        touched: impl Fn(&End) -> bool,
        reached: &[&File],
    ) {
        let is_affected = |Finding { fact, end }: &&Finding| match fact {
            Fact::GrpcServer(_) => reached.iter().any(|it| it.part == end.file.part),
            _ => touched(end),
        };
        self.findings.iter().filter(is_affected).for_each(|it| leads.add_users_of(&it.fact));
    }

    /// Adds leads to the users of what is no longer offered `now`. Its own lines may not have
    /// changed, as when a router's prefix or a topic's constant is edited.
    pub(crate) fn add_leads_to_removed(&self, leads: &mut Leads, now: &Codebase) {
        let findings = now.findings(Slot::WorkingTree);
        let kept: FxHashSet<_> = findings.iter().filter_map(Finding::offer).collect();
        let is_removed = |it: &&Finding| it.offer().is_some_and(|offer| !kept.contains(&offer));
        self.findings.iter().filter(is_removed).for_each(|it| leads.add_users_of(&it.fact));
    }
}

impl Finding<'_> {
    /// Who offers which route, topic or gRPC service.
    fn offer(&self) -> Option<(&Node, Kind, String)> {
        let (kind, name) = match &self.fact {
            Fact::Route(address) | Fact::DescribedRoute(address) => {
                (Kind::Http, address.to_string())
            }
            Fact::Sends(topic) => (Kind::Queue, topic.clone()),
            Fact::GrpcServer(service) => (Kind::Grpc, service.clone()),
            _ => return None,
        };
        Some((&self.end.file.part, kind, name))
    }
}

impl Leads {
    fn add_users_of(&mut self, fact: &Fact) {
        match fact {
            Fact::Route(address) | Fact::DescribedRoute(address) => self.add_route(address),
            Fact::Sends(topic) => _ = self.users.insert(vec![listener_key(topic)]),
            Fact::GrpcServer(service) => _ = self.users.insert(vec![client_key(service)]),
            _ => {}
        }
    }

    pub(crate) fn add_route(&mut self, route: &Address) {
        // A caller's base URL may hold the application's prefix.
        for address in [route, &route.without_base()].into_iter().filter(|it| it.is_distinctive()) {
            self.users.insert(address.keys("request"));
            self.servers.insert(address.keys("route"));
        }
    }
}

fn listener_key(topic: &str) -> String {
    format!("listener:{topic}")
}

fn client_key(service: &str) -> String {
    format!("grpc-client:{service}")
}
