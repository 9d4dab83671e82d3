/** One remembered answer, with the answers that it was worked out from and those worked out from it. */
export class Answer {
  readonly sources = new Set<Answer>();
  readonly dependents = new Set<Answer>();
  value: unknown;

  constructor(private readonly remove: () => void) {}

  isForgotten = false;

  restsOn(source: Answer): void {
    // Slow work may go on asking after its own answer was dropped.
    if (this.isForgotten) return;
    this.sources.add(source);
    source.dependents.add(this);
  }

  /** Drops this answer and all that rest on it. */
  forget(): void {
    if (this.isForgotten) return;
    this.isForgotten = true;
    this.remove();
    for (const source of this.sources) source.dependents.delete(this);
    for (const dependent of this.dependents) dependent.forget();
  }
}

/** Answers by question and key. A question is a function, and is known by its identity. */
export class Memo {
  private readonly answers = new Map<object, Map<string, Answer>>();

  recall<Result>(question: object, key: string, asker: Answer | undefined, work: (self: Answer) => Result): Result {
    const byKey = this.answers.get(question) ?? new Map<string, Answer>();
    this.answers.set(question, byKey);
    let answer = byKey.get(key);
    if (!answer) {
      answer = new Answer(() => byKey.delete(key));
      byKey.set(key, answer);
      try {
        answer.value = work(answer);
      } catch (error) {
        answer.forget();
        throw error;
      }
    }
    asker?.restsOn(answer);
    return answer.value as Result;
  }

  forget(question: object, key: string): void {
    this.answers.get(question)?.get(key)?.forget();
  }
}
