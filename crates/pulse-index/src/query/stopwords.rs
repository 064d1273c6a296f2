//! Stopwords and conversational filler.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// English stopwords. They are searched for only if a query has no other words.
const STOPWORDS: &str = "a about above after again all also am an and any are aren as at be because been \
    before being below between both but by can cannot could couldn did didn do does doesn doing don \
    during each either else etc few for from further had has hasn have haven having he her here hers \
    him his how however i if in into is isn it its itself just ll me might more most much must my no \
    nor not now of off on once only or other our ours out over own re same shall she should shouldn \
    since so some such than that the their them then there these they this those though through \
    thus to too under until up us ve very via was wasn we were weren what when where whether which \
    while who whom whose why will with within without won would wouldn you your yours";

/// Words of everyday conversation with an agent. They are searched for, since any may be a name,
/// but do not count towards the relevance threshold.
const FILLER: &str = "\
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

pub(super) fn is_stopword(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| STOPWORDS.split(' ').collect());
    WORDS.contains(word)
}

pub(super) fn is_filler(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| FILLER.split(' ').collect());
    WORDS.contains(word)
}
