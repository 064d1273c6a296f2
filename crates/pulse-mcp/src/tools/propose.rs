use pulse_base::Result;
use pulse_context::Pulse;
use pulse_store::knowledge::Proposal;

use super::Call;

impl Call for Proposal {
    const NAME: &str = "context_propose";
    const DESCRIPTION: &str = "Saves something you learned that later sessions should know and \
        the code does not show, as an unreviewed finding. Anchor it to the code it is about.";
    const READ_ONLY: bool = false;

    fn answer(self, pulse: &Pulse) -> Result<String> {
        let record = pulse.location().propose(self, pulse.reader_name().unwrap_or("an agent"))?;
        Ok(format!(
            "Saved as provisional finding {}. It is labelled as unreviewed until a person confirms \
             it with `pulse knowledge review`.",
            record.id
        ))
    }

    fn is_offered(pulse: &Pulse) -> bool {
        pulse.settings().proposals
    }
}
