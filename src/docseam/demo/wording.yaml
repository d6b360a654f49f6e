# The demo archive's wording. Every person, place and organisation is invented.
# In any text, {a|b} picks one of the alternatives, and {name} picks from `words` or is a slot of content.py.

# The blocks of each layout (see blocks.py), in order. A number is the most units that the block gets.
layouts:
  letter: [address, title, greeting, prose 3, facts, signature]
  offer: [address, title, greeting, prose 2, facts, table 6, heading, prose 3, articles 3, signature]
  form: [banner, prose 1, form, questions 6, signature]
  long_form: [banner, prose 1, form, questions 8, heading, table 8, heading, prose 3, questions 6, signature]
  slip: [title, facts, table 16, prose 1]
  statement: [address, banner, facts, table 44, prose 1]
  overview: [banner, facts, chart, table 8, prose 2]
  extract: [address, title, form, heading, prose 3, stamp]
  deed: [centred, facts, articles 17, signature]
  contract: [centred, prose 1, facts, articles 8, signature]
  card: [title, card, prose 3, stamp]
  map: [title, parcels, facts, prose 1]
  label: [banner, ratings, facts, prose 3]
  report: [house, centred, facts, prose 1, page, heading, prose 3, chart, heading, table 10, prose 4, signature]

# Each sector's issuers. An issuer's house style follows from its name.
issuers:
  werk: [Voorbeeld Techniek B.V., Testdorp Zorggroep, Fictief Transport N.V.]
  bank: [Voorbeeldbank, Proefbank Nederland, Spaarbank Nergenshuizen]
  notaris: [Notariaat Verzonnen, Fictief & Proef Notarissen]
  makelaar: [Makelaardij Luchtkasteel, Testdorp Vastgoed, Bureau Schijngevel]
  overheid: [Gemeente Testdorp, Rijksdienst Voorbeeld]
  register: [Proefregister Nederland, Registratiekantoor Fictief]
  verzekeraar: [Onderlinge Denkbeeld, Voorbeeld Leven & Schade, Fonds Fantasie]
  advies: [Adviesgroep Verzinsel, Proefstra Financieel]

words:
  voornaam: [Anna, Bram, Daan, Eva, Fatima, Hugo, Iris, Joris, Lotte, Mehmet, Noor, Ruben, Sanne, Thijs]
  achternaam: [Voorbeeld, van Testdorp, de Proef, Fictief, Verzonnen, Nepstra, van Nergens, Demosma, Schijnman]
  straat: [Voorbeeldstraat, Proeflaan, Testweg, Fantasieplein, Verzinselkade, Demodreef, Schijnsingel]
  plaats: [Testdorp, Voorbeeldstad, Nergenshuizen, Proefdam, Fictieveen, Demowijk]
  beroep: [monteur, verpleegkundige, planner, docent, analist, chauffeur, boekhouder, ontwerper]
  woning: [tussenwoning, hoekwoning, bovenwoning, vrijstaande woning, maisonnette]
  vorm: [annuïtair, lineair, aflossingsvrij]
  staat: [goed, redelijk, matig, uitstekend, voldoende]
  partij: [de ondergetekende, de wederpartij, ieder der partijen, de aanvrager, de rechthebbende, "{naam}"]
  stuk: [de bijlagen, de bewijsstukken, alle gegevens, de originele stukken, de specificaties, de afschriften]
  termijn: ["binnen {getal} dagen", "uiterlijk op {datum}", "vóór {datum}", "na {getal} werkdagen", op eerste verzoek]
  wijze: [schriftelijk, per post, digitaal, aangetekend, kosteloos, persoonlijk]

headings: [Toelichting, Uitgangspunten, Voorwaarden, Kosten, Termijnen, Verplichtingen, Bijzonderheden, Wijzigingen]

questions:
  - "Zijn {stuk} {wijze} {verstrekt|ontvangen|aangeleverd}?"
  - "Is er sinds {datum} iets {gewijzigd|veranderd|gemeld}?"
  - "Gaat {partij} akkoord met {bedrag}?"
  - "{Verwacht|Wenst|Krijgt} u {termijn} {bericht|een besluit|uitstel}?"

shared:
  - "{Hebt u vragen|Klopt er iets niet|Wilt u meer weten}? {Reageer|Antwoord} dan {termijn} onder {kenmerk|nummer} {kenmerk}."
  - "{Bewaar|Controleer|Lees} {stuk} {goed|zorgvuldig|aandachtig} en {meld|bevestig} {fouten|wijzigingen|aanvullingen} {termijn}."
  - "{Daarnaast|Voorts|Zo nodig} {verstrekt|levert|zendt} {partij} {stuk} {wijze} aan {afzender}, en wel {termijn}."
  - "{Indien|Wanneer|Zodra} {partij} {stuk} niet {termijn} {overlegt|aanvult|ondertekent}, {is|wordt} {bedrag} {verschuldigd|opeisbaar|verrekend}."
  - "De {kosten|lasten|heffingen} van {bedrag} {komen|blijven} {geheel|deels|voorlopig} voor rekening van {partij}."
  - "{Bezwaar|Een klacht|Een verzoek} {kan|moet|mag} {termijn} {wijze} worden {ingediend|toegelicht|ingetrokken} te {plaats}."
  - "Op {datum} heeft {partij} {stuk} {wijze} {ontvangen|ingezien|goedgekeurd|bevestigd}."
  - "{Afwijkingen|Aanvullingen|Nadere afspraken} gelden {alleen|pas|slechts} als {partij} deze {termijn} {wijze} {bevestigt|aanvaardt}."
  - "Wij {bewaren|gebruiken|verwerken} {stuk} tot {datum} voor {het dossier|de beoordeling|de administratie} van {naam}."

# A type's `facts` are its labelled values, and its `items` name table rows and headings.
types:
  loonstrook:
    title: "{Loonstrook|Salarisspecificatie}"
    layout: slip
    sector: werk
    facts: {Werknemer: "{naam}", Functie: "{beroep}", Loonperiode: "{datum}", Personeelsnummer: "{nummer}", Uurloon: "€ {getal},50"}
    items: [Brutoloon, Loonheffing, Pensioenpremie, Reiskosten, Vakantiegeld, Overwerk, Ploegentoeslag, Nettoloon]
    text:
      - "Het nettoloon van {bedrag} {is|wordt} op {datum} {overgemaakt|uitbetaald}."
      - "Uw verlofsaldo {bedraagt|is nu} {getal} uur en het cumulatieve loon {bedrag}."
  werkgeversverklaring:
    title: Werkgeversverklaring
    layout: form
    sector: werk
    facts: {Naam werknemer: "{naam}", Functie: "{beroep}", In dienst sinds: "{datum}", Bruto jaarsalaris: "{som}", Vakantietoeslag: "{bedrag}", Loonbeslag: "{nee|geen}"}
    text:
      - "De werkgever verklaart dat {naam} sinds {datum} {vast|tijdelijk} in dienst is als {beroep}."
      - "Bij gelijk functioneren wordt het dienstverband op {datum} {voortgezet|verlengd}."
  koopovereenkomst:
    title: "{Koopovereenkomst|Koopovereenkomst woning}"
    layout: deed
    sector: makelaar
    facts: {Koper: "{naam}", Verkoper: "{persoon}", Woning: "{adres}", Koopsom: "{som}"}
    items: [Koopsom, Waarborgsom, Eigendomsoverdracht, Bedenktijd, Ontbindende voorwaarden, Roerende zaken]
    text:
      - "Verkoper verkoopt de {woning} aan {adres} aan koper voor een koopsom van {som}."
      - "Koper {stort|voldoet} {termijn} een waarborgsom van {bedrag} bij de notaris te {plaats}."
      - "Koper {kan|mag} de koop {termijn} ontbinden als hij geen financiering van {som} {krijgt|verkrijgt}."
  taxatierapport:
    title: "{Taxatierapport|Taxatierapport woonruimte}"
    layout: report
    sector: makelaar
    facts: {Object: "{adres}", Opdrachtgever: "{naam}", Marktwaarde: "{som}", Waardepeildatum: "{datum}", Taxateur: "{persoon}"}
    items: [Referentiepand, Grondwaarde, Opstalwaarde, Ligging, Onderhoud, Courantheid]
    text:
      - "De taxateur {schat|waardeert} de marktwaarde van de {woning} per {datum} op {som}."
      - "Een vergelijkbaar object aan de {straat} is na {getal} dagen verkocht voor {som}."
      - "De {ligging|courantheid|indeling} is bij de opname van {datum} als {staat} getaxeerd."
  bankafschrift:
    title: "{Rekeningafschrift|Afschrift betaalrekening}"
    layout: statement
    sector: bank
    facts: {Rekening: "{iban}", Vorig saldo: "{bedrag}", Nieuw saldo: "{bedrag}", Volgnummer: "{getal}"}
    items: ["Betaalpas {plaats}", "Incasso {nummer}", "Overboeking {achternaam}", "Geldautomaat {straat}", "Huur {straat}", "Supermarkt {plaats}"]
    text:
      - "Dit afschrift {toont|bevat} de bij- en afschrijvingen tot {datum}."
      - "U {mag|kunt} tot {bedrag} rood staan tegen {procent} debetrente."
  identiteitsbewijs:
    title: "{Kopie identiteitsbewijs|Kopie legitimatie}"
    layout: card
    sector: overheid
    facts: {Naam: "{naam}", Geboorteplaats: "{plaats}", Nationaliteit: Voorbeeldlandse, Documentnummer: "{kenmerk}", Geldig tot: "{datum}"}
    text:
      - "De identiteit van de houder is op {datum} in {plaats} {vastgesteld|gecontroleerd}."
      - "{Pasfoto|Handtekening} en kaart zijn door {persoon} met het origineel vergeleken."
  hypotheekofferte:
    title: "{Hypotheekofferte|Offerte voor uw hypotheek}"
    layout: offer
    sector: bank
    facts: {Hoofdsom: "{som}", Rente: "{procent}", Rentevaste periode: "{10|20|30} jaar", Aflosvorm: "{vorm}", Maandlast: "{bedrag}"}
    items: [Leningdeel, Afsluitkosten, Bereidstellingsprovisie, Boetevrij aflossen, Geldigheid offerte]
    text:
      - "Wij bieden u een lening van {som} aan tegen {procent} rente, {vorm}."
      - "Deze offerte {vervalt|verloopt} als u haar niet {termijn} {accepteert|ondertekent}."
      - "Uw bruto maandlast {is|bedraagt|wordt} vanaf {datum} {bedrag}."
  kadastrale_kaart:
    title: "{Kadastrale kaart|Uittreksel kadastrale kaart}"
    layout: map
    sector: register
    facts: {Kadastrale gemeente: "{plaats}", Sectie: "{A|B|C|K}", Perceel: "{nummer}", Schaal: "1 op {500|1000}"}
    text:
      - "De perceelgrenzen aan de {straat} zijn op {datum} {ingemeten|vastgesteld}."
      - "Deze kaart van {datum} is noordgericht en toont de bebouwing in {plaats}."
  energielabel:
    title: "{Energielabel|Energielabel woning}"
    layout: label
    sector: register
    facts: {Adres: "{adres}", Woningtype: "{woning}", Isolatie: "{staat}", Zonnepanelen: "{getal}", Geldig tot: "{datum}"}
    text:
      - "Met {dakisolatie|een warmtepomp|isolatieglas} bespaart u {jaarlijks|naar schatting} {bedrag} aan energie."
      - "Het energieverbruik van de {woning} is op {datum} opgenomen door {persoon}."
  arbeidsovereenkomst:
    title: Arbeidsovereenkomst
    layout: contract
    sector: werk
    facts: {Werknemer: "{naam}", Functie: "{beroep}", Ingangsdatum: "{datum}", Maandsalaris: "{bedrag}"}
    items: [Proeftijd, Arbeidsduur, Salaris, Vakantiedagen, Opzegging, Geheimhouding]
    text:
      - "Werknemer treedt op {datum} als {beroep} in dienst, met standplaats {plaats}."
      - "De arbeidsduur {is|bedraagt} {24|32|36|40} uur per week, met {getal} vakantiedagen."
      - "Werkgever {kan|mag} na de proeftijd {termijn} {wijze} opzeggen."
  jaaropgave:
    title: "{Jaaropgave|Fiscale jaaropgave}"
    layout: slip
    sector: werk
    facts: {Werknemer: "{naam}", Kalenderjaar: "{jaar}", Fiscaal jaarloon: "{som}", Loonheffingennummer: "{nummer}"}
    items: [Ingehouden heffing, Arbeidskorting, Bijdrage zorgverzekering, Premies werknemersverzekeringen, Bijtelling]
    text:
      - "{Gebruik|Bewaar} deze jaaropgave over {jaar} voor uw aangifte."
      - "In het kalenderjaar {jaar} is {bedrag} aan heffingskorting {verrekend|toegepast}."
  belastingaanslag:
    title: "{Definitieve|Voorlopige} aanslag inkomstenbelasting"
    layout: letter
    sector: overheid
    facts: {Aanslagnummer: "{nummer}", Belastingjaar: "{jaar}", Verzamelinkomen: "{som}", Te betalen: "{bedrag}"}
    text:
      - "De inspecteur heeft uw belastbaar inkomen over {jaar} {vastgesteld|berekend} op {som}."
      - "{Betaal|Voldoe} de aanslag van {bedrag} {termijn}, anders geldt {procent} belastingrente."
  woz_beschikking:
    title: WOZ-beschikking
    layout: slip
    sector: overheid
    facts: {Object: "{adres}", Eigenaar: "{naam}", WOZ-waarde: "{som}", Peiljaar: "{jaar}"}
    items: [Onroerendezaakbelasting, Rioolheffing, Afvalstoffenheffing, Waterschapslasten]
    text:
      - "De heffingsambtenaar {stelt|bepaalt} de WOZ-waarde van uw {woning} op {som}."
      - "De gemeentelijke heffingen over {jaar} betaalt u in {getal} termijnen."
  hypotheekakte:
    title: "{Hypotheekakte|Akte van hypotheek}"
    layout: deed
    sector: notaris
    facts: {Schuldenaar: "{naam}", Onderpand: "{adres}", Inschrijving: "{som}", Notaris: "mr. {persoon}"}
    items: [Geldlening, Hypotheekstelling, Pandrecht, Huurbeding, Opeisbaarheid, Executie]
    text:
      - "Schuldenaar {verleent|geeft} de schuldeiser het recht van {eerste|tweede} hypotheek tot {som}."
      - "Het onderpand aan {adres} mag niet zonder toestemming worden {verhuurd|bezwaard|gesloopt}."
      - "Bij verzuim van {getal} dagen {kan|mag} de hypotheekhouder het onderpand {veilen|beheren}."
  leveringsakte:
    title: "{Akte van levering|Leveringsakte}"
    layout: deed
    sector: notaris
    facts: {Verkrijger: "{naam}", Vervreemder: "{persoon}", Registergoed: "{adres}", Gepasseerd op: "{datum}"}
    items: [Levering, Kwijting, Erfdienstbaarheden, Voorafgaande verkrijging, Overdrachtsbelasting]
    text:
      - "Op {datum} verscheen voor mij, notaris te {plaats}, de comparant {persoon}."
      - "Vervreemder levert het registergoed, groot {getal} are, {vrij van beslagen|ontruimd|onbezwaard} aan {naam}."
      - "De erfdienstbaarheid van {overpad|uitzicht|afwatering} is gevestigd bij akte van {datum}."
  nota_van_afrekening:
    title: Nota van afrekening
    layout: slip
    sector: notaris
    facts: {Cliënt: "{naam}", Passeerdatum: "{datum}", Derdengeldenrekening: "{iban}", Declaratie: "{nummer}"}
    items: [Honorarium, Inschrijfkosten, Recherchekosten, Overdrachtsbelasting, Omzetbelasting, Courtage]
    text:
      - "Het saldo van {bedrag} {moet|dient} {termijn} op onze derdengeldenrekening te staan."
      - "Deze afrekening hoort bij het passeren op {datum} te {plaats}."
  aanvraagformulier:
    title: "{Aanvraagformulier hypotheek|Aanvraag woningfinanciering}"
    layout: long_form
    sector: advies
    facts: {Aanvrager: "{naam}", Medeaanvrager: "{persoon}", Huidig adres: "{adres}", Beroep: "{beroep}", Gewenste lening: "{som}", Eigen middelen: "{bedrag}"}
    items: [Financieringsopzet, Eigen inbreng, Alimentatie, Verbouwing, Overige inkomsten]
    text:
      - "Vul dit formulier {volledig|naar waarheid|in blokletters} in en dien de aanvraag {termijn} in."
      - "De aanvrager {wenst|vraagt} een financiering van {som} voor een {woning}."
  adviesrapport:
    title: "{Adviesrapport|Uw hypotheekadvies}"
    layout: report
    sector: advies
    facts: {Klant: "{naam}", Adviseur: "{persoon}", Risicoprofiel: "{voorzichtig|neutraal|offensief}", Leencapaciteit: "{som}"}
    items: [Doelstellingen, Betaalbaarheid, Werkloosheid, Arbeidsongeschiktheid, Netto woonlasten]
    text:
      - "Gezien uw {wensen|doelen|risicobereidheid} adviseren wij {som} {vorm} te lenen."
      - "In het scenario van {werkloosheid|ziekte|scheiding} daalt uw besteedbaar inkomen met {bedrag}."
      - "In het adviesgesprek van {datum} koos u voor een buffer van {bedrag}."
  pensioenoverzicht:
    title: "{Pensioenoverzicht|Uw pensioen in beeld}"
    layout: overview
    sector: verzekeraar
    facts: {Deelnemer: "{naam}", Pensioenleeftijd: "{67|68} jaar", Opgebouwd: "{som}", Stand per: "{datum}"}
    items: [Ouderdomspensioen, Partnerpensioen, Wezenpensioen, Indexatie, Waardeoverdracht]
    text:
      - "Als u blijft opbouwen, {ontvangt|krijgt} u vanaf uw pensioendatum {bedrag} per maand."
      - "Het fonds heeft de pensioenen op {datum} met {procent} {verhoogd|geïndexeerd}."
  kredietoverzicht:
    title: "{Kredietoverzicht|Overzicht kredietregistratie}"
    layout: slip
    sector: register
    facts: {Consument: "{naam}", Getoetst op: "{datum}", Achterstand: "{geen|hersteld}", Contractnummer: "{nummer}"}
    items: [Doorlopend krediet, Persoonlijke lening, Creditcard, Private lease, Telefoonkrediet]
    text:
      - "Op {datum} {stonden|waren} deze kredieten op uw naam geregistreerd."
      - "Een {beëindigd|afgelost} krediet blijft tot {datum} zichtbaar voor kredietverstrekkers."
  opstalverzekering:
    title: "{Polisblad opstalverzekering|Polis woonhuisverzekering}"
    layout: offer
    sector: verzekeraar
    facts: {Polisnummer: "{nummer}", Risicoadres: "{adres}", Herbouwwaarde: "{som}", Eigen risico: "{bedrag}"}
    items: [Brand, Storm, Waterschade, Glasbreuk, Inbraak, Assurantiebelasting]
    text:
      - "Uw {woning} is vanaf {datum} verzekerd tegen schade door {brand|storm|lekkage}."
      - "{Meld|Beschrijf} schade aan de opstal {termijn}; wij vergoeden ten hoogste {som}."
  overlijdensrisicoverzekering:
    title: Polis overlijdensrisicoverzekering
    layout: letter
    sector: verzekeraar
    facts: {Verzekerde: "{naam}", Begunstigde: "{persoon}", Verzekerd kapitaal: "{som}", Maandpremie: "€ {getal},25"}
    text:
      - "Bij overlijden van de verzekerde vóór {datum} keren wij {som} uit aan de {nabestaanden|begunstigde}."
      - "De premie {geldt|is berekend} voor een {roker|niet-roker} en een looptijd van {getal} jaar."
  gezondheidsverklaring:
    title: Gezondheidsverklaring
    layout: form
    sector: verzekeraar
    facts: {Kandidaat: "{naam}", Huisarts: "{persoon}", Lengte: "1,{65|72|80|88} m", Gewicht: "{62|70|78|91} kg", Medicijnen: "{ja|nee}", Laatste keuring: "{datum}"}
    text:
      - "De medisch adviseur {leest|beoordeelt} uw antwoorden over uw gezondheid {termijn}."
      - "{Noem|Vermeld} elke ziekte, operatie of behandeling sinds {datum}."
  bouwkundig_rapport:
    title: "{Bouwkundig rapport|Bouwkundige keuring}"
    layout: report
    sector: makelaar
    facts: {Gekeurd pand: "{adres}", Inspecteur: "{persoon}", Bouwjaar: "19{32|58|74|96}", Herstelkosten: "{bedrag}"}
    items: [Fundering, Dakbedekking, Kozijnen, Metselwerk, Kruipruimte, Riolering]
    text:
      - "De conditie van {het dak|de fundering|het voegwerk} is bij de inspectie van {datum} {staat} bevonden."
      - "Herstel van {houtrot|scheuren|optrekkend vocht} kost {circa|naar raming} {bedrag}."
      - "Gebreken aan {de goten|de schoorsteen|de vloer} vragen {termijn} om onderhoud."
  schenkingsovereenkomst:
    title: Schenkingsovereenkomst
    layout: contract
    sector: notaris
    facts: {Schenker: "{persoon}", Begiftigde: "{naam}", Geschonken bedrag: "{som}"}
    items: [Schenking, Aanvaarding, Uitsluitingsclausule, Herroeping, Schenkbelasting]
    text:
      - "Schenker schenkt op {datum} uit vrijgevigheid {som} aan {naam}."
      - "De begiftigde {besteedt|gebruikt} de gift {termijn} voor {aankoop|verbetering} van een {woning}."
  uittreksel_brp:
    title: Uittreksel basisregistratie personen
    layout: extract
    sector: overheid
    facts: {Ingeschrevene: "{naam}", Woonadres: "{adres}", Geboortegemeente: "{plaats}", Burgerlijke staat: "{gehuwd|ongehuwd}", Ingeschreven op: "{datum}", Vorige gemeente: "{plaats}"}
    text:
      - "De ambtenaar van burgerzaken {verklaart|bevestigt} dat {naam} sinds {datum} is ingeschreven."
      - "Dit uittreksel is op {datum} afgegeven tegen € {getal},00 aan leges."
  aflosnota:
    title: "{Aflosnota|Aflosnota van uw lening}"
    layout: letter
    sector: bank
    facts: {Leningnummer: "{nummer}", Restschuld: "{som}", Dagrente: "€ {getal},10", Aflosdatum: "{datum}"}
    text:
      - "Voor algehele aflossing op {datum} {ontvangen|verwachten} wij de restschuld van {som}."
      - "Na ontvangst {verlenen|regelen} wij {termijn} royement; de vergoeding is {bedrag}."
  studieschuldoverzicht:
    title: Overzicht studieschuld
    layout: overview
    sector: overheid
    facts: {Oud-student: "{naam}", Oorspronkelijke schuld: "{som}", Rentepercentage: "{procent}", Aanloopfase tot: "{datum}"}
    items: [Studielening, Collegegeldkrediet, Aanvullende beurs, Studentenreisproduct]
    text:
      - "U betaalt uw studieschuld vanaf {datum} in {getal} jaar naar draagkracht terug."
      - "Van uw studiefinanciering is op {datum} {bedrag} {kwijtgescholden|omgezet}."
