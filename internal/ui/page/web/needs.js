export const TROUBLES = ["stalled", "dead"];

/** Lists what needs the person, each with an id, the type of its card, and the target of its answers. Prompts come first, as an agent waits on each. */
export function needs({ pending, runs, unguarded, unasked }) {
  return [
    ...pending.map((prompt) => ({ ...prompt, type: promptType(prompt), target: prompt.id })),
    ...unguarded.map((record) => ({ ...record, type: "unguarded", target: record.id, since: record.time })),
    ...runs
      .filter((run) => TROUBLES.includes(run.state))
      .map((run) => ({ ...run, type: run.state, id: `${run.state}-${run.id}`, target: run.id, conversation: run.id })),
    ...unasked.map((card) => ({ ...card, type: "unasked", target: card.id })),
  ];
}

/** Counts what needs the person. A serious loss does, although it has no card. */
export const countNeeds = (status) => needs(status).length + status.losses.filter((loss) => loss.serious).length;

function promptType({ kind, questions }) {
  if (questions?.length > 0) return "question";
  return kind === "plan" ? "plan" : "hold";
}
