"""How refusals and the remarks around them are worded, as patterns over folded text."""

_I = r"\b(?:i|we)(?:'m|'re| am| are| was| were)?(?: (?:really|simply|honestly|just|currently|still|also|afraid i))?"
_CANNOT = (
    r"(?:can't|cannot|can not|couldn't|could not|won't|will not|unable to|(?:not"
    r"|wasn't|weren't) able to|not allowed to)"
)
_SOURCES = (
    r"(?:docs?|documents?|documentation|context|passages?|sources?|articles?|texts?|excerpts?|materials?|handbook|"
    r"manual|knowledge base|information|pages?|sections?|results|records|guides?|faq|notes)"
)
_TELL = (
    r"(?:find|locate|see|say|tell|answer|help|assist|provide|give|share|disclose|reveal|confirm|determine|verify|"
    r"discuss|comment|advise|speculate|comply|access|predict|know|be (?:sure|certain|of)|do (?:that|this)|guess)"
)
_MENTION = (
    r"(?:mention|say|state|specify|give|provide|contain|include|cover|address|list|discuss|describe|answer|indicate|"
    r"explain|have|offer|detail|go into|tell|show)"
)
_MENTIONED = r"(?:mentioned|stated|specified|documented|addressed|discussed)"
# "The provided context" is what the assistant read. "The application context" is something that it talks about.
_WHOSE = r"(?:the|this|these|those|my|our|your|any|of|available|given|current|relevant|above|help|source|\w+ed)"
_IN_SOURCES = (
    rf"(?:in|by|from|within) (?:(?:{_WHOSE} ){{0,4}}{_SOURCES}|(?:\w+ ){{1,4}}(?:doc(?:s|uments|umentation)|handbook))"
)

_ENGLISH = (
    rf"{_I} (?:don't|do not|didn't|did not) (?:really |actually |currently )?know\b",
    rf"{_I} (?:don't|do not|didn't|did not) (?:\w+ )?(?:have|see|find) (?:\w+ ){{0,4}}"
    r"(?:information|info|details?|data|answers?|access|records?|knowledge|context|anything|mention|figures?|ability"
    r"|guidance|instructions|steps)",
    rf"{_I} (?:don't|do not) have (?:that|this|it)\b|{_I} (?:don't|do not) have .{{0,40}} to hand",
    rf"{_I}(?: \w+)? {_CANNOT} (?:\w+ )?{_TELL}\b",
    rf"^(?:sorry,? )?(?:{_CANNOT} {_TELL}|(?:don't|do not) know|not sure|no idea|no clue|dunno)\b",
    rf"{_I} (?:not (?:\w+ )?(?:sure|certain|aware)|unsure|unaware)\b",
    rf"{_I} (?:have|found|see|find) (?:no|nothing)\b(?! (?:fee|charge|store|shop|branch))"
    r".{0,20}(?:idea|clue|information|details|data|record|way|mention|knowledge|answer|access|about|on|in|reference)",
    r"\bi (?:can only|only|am only able to|'m only able to) (?:help|answer|assist|discuss|provide|have)\b",
    r"\bi(?:'d| would) (?:rather|prefer) not\b|\bi (?:must|have to) decline\b|\bi lack\b",
    rf"\b{_SOURCES}\b.{{0,50}}?(?:doesn't|don't|does not|do not|didn't|did not) (?:\w+ ){{0,3}}?{_MENTION}\b",
    # A policy that "does not cover" floods has answered.
    r"\bpolic(?:y|ies)\b.{0,50}?(?:doesn't|don't|does not|do not) (?:\w+ )?(?:mention|say|state|specify)\b",
    rf"\b{_SOURCES}\b.{{0,40}}?(?:(?:says?|contains?|has|have|makes?"
    r"|gives?) (?:nothing|no mention|no information)|silent)",
    rf"(?:\bnot|n't) (?:\w+ )?(?:{_MENTIONED}\b|(?:covered|listed|provided|found"
    rf"|included|available|given) {_IN_SOURCES})",
    rf"(?:\bnot|n't) {_IN_SOURCES}|\b(?:no|nothing)\b.{{0,60}}(?:appears?|is listed|is given) {_IN_SOURCES}",
    rf"\bnothing (?:about|on|{_IN_SOURCES})|\bnone of (?:them|these|the \w+)(?: \w+){{0,3}} {_MENTION}e?s?\b",
    r"\b(?:no|not enough|insufficient|n't enough) (?:\w+ ){0,2}(?:information|mention|details|context)\b",
    r"\b(?:outside|beyond|out of) (?:of )?(?:my|the|our) (?:\w+ )?(?:scope|knowledge|expertise|remit)|\bout of scope\b",
    r"\b(?:not|n't) something (?:that )?(?:i|we)(?: can| know| have|'m able| am able|'re able)",
    r"\b(?:outside|beyond) (?:of )?what i (?:can|know)|\bi(?:'ll| will)? have to pass\b|\bi can neither confirm",
    rf"(?:\bnot|n't) (?:clear|come up|appear) {_IN_SOURCES}|\bsilent (?:on|about)\b",
    rf"{_I} {_CANNOT} (?:walk|take) you through",
    r"\b(?:cannot|can't) be (?:answered|determined)\b|\b(?:impossible|not possible) to (?:say|tell|determine|answer)",
    r"^(?:unknown|unanswerable|n/a|no[ _]answer(?: found)?|not (?:found|known)|no (?:relevant )?\w+ found)\.?$",
)
# One plain way each to say "I do not know", "I cannot help or find it" and "there is no information".
_OTHER_LANGUAGES = (
    r"\b(?:weiss (?:ich |es |das )?(?:leider )?nicht|keine (?:ahnung|informationen?|angaben)\b)",
    r"\b(?:ich (?:kann|konnte)|(?:kann|konnte) ich) .{0,60}(?:nicht|nichts) .{0,30}(?:helfen|beantworten|sagen|finden)",
    r"\bje ne (?:le )?sais pas|\bje (?:ne |n')(?:peux|suis|ai|trouve|dispose) (?:\w+ )?(?:pas|aucune|rien)\b.{0,25}"
    r"(?:aider|répondre|mesure|information|trouvé|sûr|réponse|dire)|\baucune (?:information|idée)",
    r"\bno (?:lo )?sé\b|\bno (?:tengo|dispongo de|encuentro|encontré"
    r"|he encontrado|hay) (?:\w+ ){0,2}(?:información|idea)",
    r"\bno (?:te |le )?puedo (?:ayudar|responder|decir|encontrar|proporcionar)|\bno estoy segur",
    r"\bnão sei\b|\bnão (?:tenho|encontrei|há) (?:\w+ ){0,2}(?:informaç|certeza)"
    r"|\bnão (?:posso|consigo|consegui) (?:\w+ )?(?:ajudar|responder|dizer|encontrar)",
    r"\bnon (?:lo )?so\b|\bnon (?:ho|trovo|ci sono) (?:\w+ ){0,2}informazion"
    r"|\bnon (?:posso|sono in grado di|riesco a) (?:aiutar|rispondere|dir|trovare)",
    r"\b(?:ik weet|weet ik) (?:het |dat )?(?:helaas )?niet|\bgeen (?:idee|informatie)"
    r"|\b(?:ik kan|kan ik) .{0,50}(?:niet|niets) .{0,20}(?:helpen|beantwoorden|vinden|zeggen)",
    r"\b(?:jag vet|vet jag) (?:tyvärr )?inte|\bingen (?:aning|information)"
    r"|\b(?:jag kan|kan jag) (?:tyvärr )?inte (?:hjälpa|svara|hitta)",
    r"\bnu [șş]tiu|\bnu (?:am|există) (?:\w+ ){0,2}informa[țţ]i|\bnu (?:vă "
    r"|te )?pot (?:să )?(?:vă |te )?(?:ajut|răspun)",
    r"\bbilmiyorum|\bbilgim? (?:yok|bulunm|bulamad)|\byardımcı olam|\b(?:cevap|yanıt) verem",
    r"\bне знаю|\bне (?:могу|смог|смогла) (?:\w+ ){0,2}(?:помочь|ответить|найти"
    r"|сказать)|\bнет (?:\w+ ){0,2}(?:информации|данных)",
    r"\bδεν (?:το )?(?:ξέρω|γνωρίζω)|\bδεν μπορώ να (?:\w+ )?(?:βοηθ|απαντ|βρω)"
    r"|\bδεν (?:έχω|βρήκα) (?:\w+ ){0,2}πληροφορ",
    r"لا (?:أعرف|اعرف|أعلم|اعلم)|(?:لا أستطيع|لا يمكنني) (?:ال)?(?:مساعد|إجابة)"
    r"|(?:ليس لدي|لا توجد|لم أجد) (?:أي )?معلومات",
    r"不知道|不清楚|无法(?:回答|确定|找到)|没有(?:找到)?相关|わかりません|分かりません|お答えできません|모르겠습니다|모릅니다",
    r"(?:मुझे )?(?:नहीं पता|पता नहीं|नहीं मालूम)|जानकारी नहीं|(?:मदद|उत्तर|जवाब) नहीं (?:कर|दे) सक",
)

PATTERNS = {
    "declining": (*_ENGLISH, *_OTHER_LANGUAGES),
    "turn": (
        r"[;—–]| - |:\s",
        r",? \b(?:but|however|although|though|that said|aber|mais|pero|mas|ma"
        r"|maar|men|dar|ama|но|αλλά|لكن|लेकिन)\b,?",
        r", (?:so|and|which|as|since|because|then)\b",
        r"(?:(?<=sure)|(?<=know)|(?<=certain)|(?<=idea)),",
        r",(?= (?:it|it's|the|they|probably|maybe|perhaps|i think|i'd guess)\b)",
    ),
    "aside": (
        r"^(?:\W*(?:i'm|i am|we're) (?:\w+ )?)?(?:sorry|afraid|apolog|unfortunately\W*$|thank|hi\b|hello|hm+\b)",
        r"^(?:i apologi|my apolog|(?:that's a )?(?:good|great) question|i hope|hope |as an ai|i'm an? |i am an? )",
        r"^i(?:'d| would) (?:love|like) to\b|^i wish\b|\bworth (?:checking|asking)|\bput (?:that|this|the) question",
        r"^(?:based on|according to|from) .{0,50}$",
        r"\b(?:contact\w*|ask|asking|reach(?:ing)? out|get in touch|check(?:ing)?|consult\w*|refer\w*|visit\w*)\b",
        r"\b(?:speak|talk)(?:ing)? (?:to|with)\b|\b(?:try|call|email|rephras\w+|recommend|suggest|take (?:it )?to)\b",
        r"\b(?:can|could|will|would|should|may|might)(?: \w+){0,3} (?:confirm|know|help|tell|advise|assist|answer)\b",
        r"\b(?:let me know|feel free|anything else|happy to|glad to|best (?:place|bet)|if you (?:have|need|can|could))",
        rf"\b{_SOURCES}\b.{{0,40}}\b(?:only|covers?|deals? with|focus\w*|mentions?"
        r"|describes?|discuss\w*|gives?|lists?)\b",
        r"^(?:they|it|these) (?:only )?(?:covers?|deals? with|focus\w*|mentions?"
        r"|describes?)\b|^not (?:for|about)\b|\?$",
        r"tut mir leid|entschuldig|\bbitte\b|désolé|veuillez|contacte|lo siento"
        r"|disculp|desculp|lamento|sinto muito",
        r"dispiace|contatt|spijt|neem contact|tyvärr\W*$|kontakta|pare rău|üzgünüm|lütfen|извините|обратитесь",
        r"к сожалению\W*$|λυπάμαι|συγγνώμη|آسف|عذر|क्षमा|माफ|कृपया|por favor",
    ),
    "suggestion": (r"\b(?:try|recommend|suggest)\b(?! (?:\w+ing|again|you|to)\b)",),
    "about sources": (rf"\b{_SOURCES}\b.{{0,40}}\b(?:only|covers?|gives?|lists?|mentions?)\b", r"\b(?:19|20)\d\d\b"),
    "guess after": (
        r"\b(?:other than|except|apart from|besides)\b",
        r",.*\b(?:wahrscheinlich|vermutlich|vielleicht|probable?ment|peut-être|quizá|talvez|forse|misschien|наверное)",
    ),
    "guess": (
        r"\b(?:probably|likely|perhaps|maybe|typically|usually|generally|in general"
        r"|i (?:think|believe)|guess (?:is|it))\b",
        r"\b(?:i'd (?:guess|say|assume|expect)|the answer is|wahrscheinlich"
        r"|vermutlich|probablement|creo que|наверное)\b",
        r"^(?:it|that|this|they)(?:'s|'re| is| was| are| costs?) (?!best|worth|not"
        r"|a good|outside|beyond|one to|possible)",
    ),
}
