//! The words that hold a sentence together, in each language but English that has a stemmer.

use rust_stemmers::Algorithm;

/// Those in Latin script come first. A word that is also an English stop word is left out.
#[rustfmt::skip]
pub const FUNCTION_WORDS: [(Algorithm, &str); 17] = [
    (Algorithm::Danish, "\
        af alle blev bliver da de dem den denne der det dette du efter eller en er et fra han \
        har havde hun hvad hvis hvor hvorfor ikke jeg kan kun man med meget men mig min mod når \
        noget nu og også om op på sig skal som så til ud var ved vi vil være været"),
    (Algorithm::Dutch, "\
        aan al alle als bij daar dan dat de deze die dit doen door dus een en er geen hebben \
        heeft het hier hij hoe ik je kan kunnen maar meer met mijn moet na naar niet nog nu om \
        omdat ook op te toch tot uit van veel voor waarom wat wel werd wij wordt worden zal ze \
        zich zij zijn zo zonder zou"),
    (Algorithm::Finnish, "\
        ei eikä eivät en että hän ja jo joka jos jotka jotta jälkeen kaikki kanssa koska kuin \
        kun miksi mikä minä mitä mukaan mutta myös ne niin nyt olen oli olisi olla ollut ovat se \
        sekä sen siitä sitten sitä tai tämä tämän tässä vaan vai vain vielä voi"),
    (Algorithm::French, "\
        alors après au aussi aux avant avec avoir c ça ce cela ces cette chaque comme comment \
        dans de déjà des donc du elle en encore est et été être faire fait faut il ils j je l la \
        le les leur mais même n ne nos notre nous ont ou par parce pas peut plus pour pourquoi \
        qu quand que qui sa sans se ses si son sont sur tous tout très un une vais vous y"),
    (Algorithm::German, "\
        aber alle alles als auch auf aus bei beim bereits bis bitte bleibt da dabei damit dann \
        das dass dem den denn der des deshalb die dies diese diesem diesen dieser dieses doch \
        dort durch ein eine einem einen einer eines einfach er erst es etwa etwas für ganz geht \
        gibt habe haben hat hatte ich ihr im immer ins ist ja jede jeden jeder jetzt kann kein \
        keine keinen können könnte lassen machen mal man mehr mir mit muss müssen nach neu neue \
        neuen nicht nichts noch nun nur ob oder ohne pro schon sehr sein sich sie sind soll \
        sollte sondern statt über um und uns unter viel viele vom von vor war wäre warum weil \
        weiter wenn werde werden wie wieder wir wird wo wurde würde zu zuerst zum zur zwei"),
    (Algorithm::Hungarian, "\
        akkor aki ami amit az azt csak de egy el és ez ezt fel ha hogy itt kell ki lehet lesz \
        majd már meg még mert mi miért minden mint mit most nagyon nem nincs ott pedig sem után \
        vagy van vannak volt"),
    (Algorithm::Italian, "\
        adesso agli ai al alla alle anche ancora c che chi ci come con cosa così da dal dalla \
        degli dei del dell della delle di dopo dove e era essere fare gli ha hanno ho il io l la \
        le lo loro ma mi molto nei nel nella noi non ogni ora per perché più poi prima può \
        quando quello questa questo quindi se senza si solo sono stato su sul sulla tra tutti \
        tutto un una uno"),
    (Algorithm::Norwegian, "\
        alle av bare ble blir da de dem den denne der det dette du eller en enn er et etter fra \
        han har hadde hun hva hvis hvor hvorfor ikke jeg kan man med meg men min mot mye må noe \
        nå når og også om opp på seg skal som så til ut var ved vi vil være vært å"),
    (Algorithm::Portuguese, "\
        agora ainda antes ao aos cada com como da das de depois dos e ela ele eles em então \
        entre era essa esse esta estão este eu fazer foi há isso isto já mais mas mesmo muito na \
        não nas nem nos o os ou para pela pelo pode por porque quando que se sem ser seu só sua \
        são também tem ter todo todos um uma vai vamos vou"),
    (Algorithm::Romanian, "\
        acest această acum al ale ar au avea că care ce cel când cu cum dacă dar de deci din \
        doar după e ea el era este eu fi foarte fost fără în între la le lui mai nici noi nu o \
        pe pentru poate prin să sau se și sunt toate tot trebuie un unei unui va voi"),
    (Algorithm::Spanish, "\
        ahora al algo antes aquí así aunque cada como con cuando de del desde después donde dos \
        el ella ellos en entonces entre era es esa ese eso esta están este esto fue ha hace \
        hacer han hasta hay la las le les lo los más mi mismo muy nada ni nos o otra otro para \
        pero por porque puede que se ser si sin sobre solo son su sus también tiene todo todos \
        un una uno va vamos voy y ya yo"),
    (Algorithm::Swedish, "\
        alla att av bara blev blir de dem den denna det detta du där då efter eller en ett från \
        för hade han har hon hur här inte jag kan man med men mig min mot mycket måste nu när \
        något och också om på sig ska skulle som så till upp ut vad var vara varför varit vi vid \
        vill än är över"),
    (Algorithm::Turkish, "\
        ama ancak artık aynı bazı ben bile bir biz bu bunu çok çünkü da daha de değil diye eğer \
        en gibi hem hep hiç için ile ise kadar ki mi mu nasıl ne neden o olan olarak oldu önce \
        sadece şimdi sonra şu tüm var veya ya yani yok"),
    (Algorithm::Arabic, "\
        إذا إلى أن أو التي الذي بعد بين ثم حتى على عن عند في قبل قد كان كل كما لا لكن لم لن ما \
        مع من هذا هذه هل هو هي و"),
    (Algorithm::Greek, "\
        αλλά αν από αυτή αυτό για γιατί δεν είναι ένα η θα και μας με μετά μια να ο οι όταν ότι \
        που σε στα στη στην στο τα τη την της τι το τον του των ως"),
    (Algorithm::Russian, "\
        а без будет бы был была были было быть в во вот все всё где да для до его ее если есть \
        еще же за здесь и из или их к как когда который ли мне может можно мы на надо не нет но \
        ну нужно о об он она они от очень по под после потому почему при просто с сейчас со так \
        там теперь то тоже только у уже чем через что чтобы эта эти это этого этот я"),
    (Algorithm::Tamil, "\
        அது அந்த அல்லது ஆனால் இது இந்த இல்லை உள்ள என என்ற என்று ஒரு நான் போது மற்றும் மேலும் \
        வேண்டும்"),
];

/// The same for scripts with no spaces: Chinese and Korean particles and pronouns, and hiragana,
/// in which Japanese writes its grammar.
pub fn is_function_character(c: char) -> bool {
    const PARTICLES: &str = "的了是在我你他她它们們这這那和与與或也就都而把被吗嗎呢吧啊个個不没沒很还還\
                             又但一有要会會先再给給让讓从從到은는을를의에가이다도고";
    ('ぁ'..='ゟ').contains(&c) || PARTICLES.contains(c)
}
