//! Words that say little about what is being looked for.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// The grammar of a sentence. These are never searched for, unless a query has nothing else.
const GRAMMAR: &str = "a about above after again all also am an and any are aren as at be because been \
    before being below between both but by can cannot could couldn did didn do does doesn doing don \
    during each either else etc few for from further had has hasn have haven having he her here hers \
    him his how however i if in into is isn it its itself just ll me might more most much must my no \
    nor not now of off on once only or other our ours out over own re same shall she should shouldn \
    since so some such than that the their them then there these they this those though through \
    thus to too under until up us ve very via was wasn we were weren what when where whether which \
    while who whom whose why will with within without won would wouldn you your yours";

/// What people say to an agent about the conversation and the routine of work. These are searched
/// for, since any of them may be a name, but are no evidence that a prompt is about the code.
const TALK: &str = "\
    absolutely actually add added agree agreed ahead almost already alright always amazing \
    another answer anything anyway apply approach approved ask asked awesome back bad best \
    better big bit brilliant bye carry change changed changes check cheers clean code come commit \
    continue cool correct create day definitely diff different done easy else enough error \
    everything exactly excellent explain fair feel fine finish finished first fix forget get git \
    give go goes going gonna good got great guess handle handled handles handling happened hello \
    help hey hi hmm hold idea interesting keep know last later leave left let lets lgtm like list \
    little look looking looks lot love main make makes maybe mean meant merge mind minute moment \
    morning move name need never nevermind new next nice night nope note nothing oh ok okay one \
    ones oops open option options part perfect plan please pr previous proceed pull push put \
    question quick quite ready really rebase redo remove removed rest retry revert right run \
    said say second see seems sense ship shorter show simpler skip something sorry sounds start \
    step still stop stuff suggest summarise summarize summary sure take talk tell test tests \
    thank thanks thing things think third thx time today tomorrow try two understand undo use \
    wait want way well work worked working works wow write wrong yeah yep yes yesterday yet";

pub(super) fn is_grammar(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| GRAMMAR.split(' ').collect());
    WORDS.contains(word)
}

pub(super) fn is_talk(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| TALK.split(' ').collect());
    WORDS.contains(word)
}
