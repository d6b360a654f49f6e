// A bundle's cuts and types, and what follows from them. A decision is never changed, only replaced.
//
// A document's `state` says where its type is from: "proposed" by the model after a person's cut, "confirmed" by a
// person here, or named in a "group". Without one it is as the model split it. `checked` lists the seams that a person
// has decided, by the page after each.

export const UNKNOWN = "unknown";
const SURE = 0.9; // a cut, or the lack of one, is doubtful below this chance
const HUES = [222, 160, 285, 195, 340, 105, 255, 180, 315, 135]; // none is near the amber of a doubt
const isAboutCuts = (reason) => /^(doubtful|possible) cut/.test(reason);
const ungrouped = (document) => (document.state === "group" ? { ...document, state: "confirmed" } : document);
const known = (type) => (type && type !== UNKNOWN ? type : null);

export class Bundle {
  constructor({ documents, checked, status, ...details }) {
    Object.assign(this, details);
    this.suggestedAt = new Map(this.suggested.map((document) => [document.first_page, document]));
    this.opinionAt = new Map(this.suggestedAt); // a likely type and a title, also for what a person cuts out
    this.blanks = new Set(this.suggested.flatMap((document) => document.blank_pages));
    this.separators = new Set(this.suggested.flatMap((document) => document.separator_pages));
    // A document may be flagged for its weakest seam, although that seam by itself would pass.
    const reasons = this.suggested.flatMap((document) => document.review_reasons).filter(isAboutCuts);
    this.weakSeams = new Set(reasons.map((reason) => Number(reason.match(/\d+$/))));
    this.hues = new Map();
    this.decide({ documents, checked, accepted: status === "accepted" });
  }

  decide(decision) {
    this.decision = decision;
    this.checkedSeams = new Set(decision.checked);
    this.documentOf = [null];
    this.documents = decision.documents.map(({ first_page: first, type, state }, index, all) => {
      const last = (all[index + 1]?.first_page ?? this.pages + 1) - 1;
      const document = { first, last, type, state, hue: this.hueOf(type) };
      for (let page = first; page <= last; page++) this.documentOf.push(document);
      return document;
    });
    for (const document of this.documents) this.judge(document);
    this.doubts = [];
    for (let page = 1; page <= this.pages; page++) {
      // A document that is flagged only for its seams needs no mark beside theirs.
      if (this.isDoubtful(page) || (this.starts(page) && this.documentOf[page].asks)) this.doubts.push(page);
    }
  }

  /** Adds how sure the model is of a document, and why it still wants a look. */
  judge(document) {
    const { first, last, type, state } = document;
    const suggested = this.suggestedAt.get(first);
    const kept = suggested?.last_page === last && suggested.type === type;
    const seams = Array.from({ length: last - first + 2 }, (_, offset) => first + offset);
    const doubted = seams.some((page) => this.isDoubtful(page));
    let reasons = [];
    if (state === "proposed") reasons = known(type) ? ["proposed type"] : this.types.length ? ["no type yet"] : [];
    else if (!state && kept && suggested.needs_review) {
      // Bundles that were split before reasons were given have none.
      const guess = !known(type) ? "no type yet" : doubted ? "doubtful cut" : "low confidence";
      reasons = suggested.review_reasons.length ? suggested.review_reasons : [guess];
      const settled = !doubted && seams.some((page) => this.checkedSeams.has(page));
      if (settled) reasons = reasons.filter((reason) => !isAboutCuts(reason));
    }
    if (this.decision.accepted) reasons = [];
    Object.assign(document, {
      reasons,
      asks: reasons.some((reason) => !doubted || !isAboutCuts(reason)),
      likely: known(type) || state === "confirmed" ? null : known(this.opinionAt.get(first)?.likely_type),
      confidence: kept && !state ? suggested.confidence : null,
      title: this.opinionAt.get(first)?.title,
    });
  }

  hueOf(type) {
    if (type === UNKNOWN) return null;
    if (!this.hues.has(type)) this.hues.set(type, HUES[this.hues.size % HUES.length]);
    return this.hues.get(type);
  }

  starts(page) {
    return this.documentOf[page].first === page;
  }

  /** Whether the model was unsure about the seam before this page, and nobody has decided it. */
  isDoubtful(page) {
    const chance = this.start_chance[page - 1];
    if (page === 1 || chance === undefined || this.decision.accepted || this.checkedSeams.has(page)) return false;
    const cut = this.starts(page);
    return cut === this.suggestedAt.has(page) && ((cut ? chance : 1 - chance) < SURE || this.weakSeams.has(page));
  }

  /** What confirming would settle at this page, in words and as a decision. The seam goes before the type. */
  toConfirm(page) {
    const { type, likely, reasons } = this.documentOf[page];
    if (this.isDoubtful(page)) {
      return { words: this.starts(page) ? "Keep the cut" : "Keep together", decide: () => this.withChecked(page) };
    }
    const chosen = likely ?? type;
    if (!likely && !reasons.length) return null;
    return { words: known(chosen) ? `Confirm ${chosen}` : "Confirm", decide: () => this.withType(page, chosen) };
  }

  /** Nothing of it teaches any more, not even what was named in a group. */
  takenBack() {
    return { ...this.decision, documents: this.decision.documents.map(ungrouped), accepted: false };
  }

  withChecked(page) {
    return { ...this.decision, checked: [...new Set(this.decision.checked).add(page)], accepted: false };
  }

  withCutToggled(page) {
    const shortened = this.documentOf[page - 1].first;
    const documents = this.decision.documents
      .filter((old) => old.first_page !== page)
      // Nobody has seen it with these pages, so it stops teaching until the bundle is accepted.
      .map((old) => (old.first_page === shortened ? ungrouped(old) : old));
    const type = this.suggestedAt.get(page)?.type ?? UNKNOWN;
    if (!this.starts(page)) documents.push({ first_page: page, type, state: "proposed" });
    return { ...this.withChecked(page), documents: documents.sort((a, b) => a.first_page - b.first_page) };
  }

  withType(page, type, state = "confirmed") {
    const { first } = this.documentOf[page];
    const documents = this.decision.documents.map((old) => (old.first_page === first ? { ...old, type, state } : old));
    return { ...this.decision, documents, accepted: false };
  }
}
