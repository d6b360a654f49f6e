// A bundle's cuts and types, and what follows from them. A decision is never changed, only replaced.

export const UNKNOWN = "unknown";
const SURE = 0.9; // a cut, or the lack of one, is doubtful below this chance
const HUES = [222, 160, 285, 195, 340, 105, 255, 180, 315, 135]; // none is near the amber of a doubt

export class Bundle {
  constructor({ documents, status, ...details }) {
    Object.assign(this, details);
    this.suggestedAt = new Map(this.suggested.map((document) => [document.first_page, document]));
    this.blanks = new Set(this.suggested.flatMap((document) => document.blank_pages));
    this.hues = new Map();
    this.decide({ documents, accepted: status === "accepted" });
  }

  decide(decision) {
    this.decision = decision;
    this.documentOf = [null];
    this.documents = decision.documents.map(({ first_page: first, type }, index, all) => {
      const last = (all[index + 1]?.first_page ?? this.pages + 1) - 1;
      const suggested = this.suggestedAt.get(first);
      const kept = suggested?.last_page === last && suggested.type === type;
      const document = {
        first,
        last,
        type,
        hue: this.hueOf(type),
        confidence: kept ? suggested.confidence : null,
        edited: !kept && this.suggested.length > 0,
        flagged: !decision.accepted && (kept ? suggested.needs_review : type === UNKNOWN),
      };
      for (let page = first; page <= last; page++) this.documentOf.push(document);
      return document;
    });
    this.doubts = [];
    for (let page = 1; page <= this.pages; page++) {
      if (this.isDoubtful(page) || (this.starts(page) && this.documentOf[page].flagged)) this.doubts.push(page);
    }
  }

  hueOf(type) {
    if (type === UNKNOWN) return null;
    if (!this.hues.has(type)) this.hues.set(type, HUES[this.hues.size % HUES.length]);
    return this.hues.get(type);
  }

  starts(page) {
    return this.documentOf[page].first === page;
  }

  /** Whether the model was unsure about the seam before this page, and nobody has overruled it. */
  isDoubtful(page) {
    const [chance, cut] = [this.start_chance[page - 1], this.starts(page)];
    if (page === 1 || chance === undefined || this.decision.accepted || cut !== this.suggestedAt.has(page)) return false;
    return (cut ? chance : 1 - chance) < SURE;
  }

  withCutToggled(page) {
    const documents = this.decision.documents.filter((document) => document.first_page !== page);
    if (!this.starts(page)) documents.push({ first_page: page, type: this.documentOf[page].type });
    return { documents: documents.sort((a, b) => a.first_page - b.first_page), accepted: false };
  }

  withType(page, type) {
    const { first } = this.documentOf[page];
    const documents = this.decision.documents.map((old) => (old.first_page === first ? { ...old, type } : old));
    return { documents, accepted: false };
  }
}
