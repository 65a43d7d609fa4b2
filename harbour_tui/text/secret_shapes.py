"""The table of what a secret looks like. Vendors' prefixes are facts taken from the rules of gitleaks.

Every look ahead is bounded, and only a secret itself may be of any length, so time grows no faster than the text.
"""

import re
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True, eq=False)
class Shape:
    """Describes one way to write a secret: any of `words`, then the pattern `then`, whose group `secret` is hidden."""

    name: str
    words: str  # in lower case, with spaces between
    then: str
    before: str = ""  # what must hold where the word starts
    needs: str = ""  # a sign that the text must hold for the pattern to match, which is quicker to look for

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        words = "|".join(map(re.escape, self.words.split()))
        return re.compile(f"{self.before}(?:{words}){self.then}", re.IGNORECASE)


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


def _after(words: str) -> str:
    return f"(?:{'|'.join(f'(?<={word})' for word in words.split())})"


_START = r"(?:(?<![a-z0-9])|(?<=\\[nt])|(?<=%[23][0-9a-f]))"  # of a word, also in text that is still JSON or a URL
_NOT_SOUGHT = r"(?<!grep )(?<!rg )(?<!-\w )(?<!-\w\w )"  # as in `grep -n password "a.txt"`
_END = r"""(?=[.,:?!)}\]]{0,3}(?:[\s"'`;&|\\]|\Z))"""
_GAP = r"(?:[ \t]|\\\r?\n|\\(?= )){1,40}+"
_ARGUMENTS = rf"""(?:{_GAP}(?:"[^"]{{0,2000}}+"|'[^']{{0,2000}}+'|[^\s|;&"']{{1,300}}+){{1,6}}+){{0,40}}?{_GAP}"""
_ARGUMENT = rf"""(?:"[^"]{{0,200}}"|'[^']{{0,200}}'|[^\s|;&"'-][^\s|;&]{{0,200}}+){_GAP}"""
# After a bare colon it is a repo's file, as in `auth:src/a.js`, and no value.
_FILE = r"(?:[a-z_.-]{1,40}\d?/|[\w-]{0,60}\.[a-z][\w.-]{0,20}+(?!\S)|[a-z]{1,12}file\b|readme|license)"
_SET_TO = (
    r"""\\?["'`]?[\]*]{0,2}(?:=(?![=>~\s])|[ \t]{1,20}[:?]?=>?[ \t]{1,20}|:[-=]"""
    rf"|[ \t]?:(?!:|//|{_FILE})\*{{0,2}}\s{{0,20}})"
)

# What stands where a secret could, and is none.
_REFERENCE = (
    rf"(?:\$[({{]|\$(?-i:[A-Z_][A-Z0-9_]{{0,60}}\b|(?:[a-z_]{{1,60}}|\d){_END})"
    rf"|<[a-z<( ]|\{{[{{\w\s\"]|%\w{{1,60}}%|\*\*\*|\.\.\.|…)"
)
_SETTING = rf"(?:{_any('true false null none nil undefined yes no on off')}|\d{{1,3}}){_END}"
_PATH = r"(?:(?:~|\.\.?)/|/(?-i:[a-z.]{2,12}|Users)/|[a-z]:\\)"
_TICKET = rf"(?-i:[A-Z]{{2,10}})-\d{{1,7}}{_END}"
_CODE = (
    rf"(?:[a-z_.]{{1,60}}[(\[]|[a-z]\w{{0,30}}[._][\w.]{{1,60}}\("
    rf"|{_any('self this process os args config settings req request env opts options')}\.[a-z_])"
)
_NAME = rf"(?:\S{{1,200}}?\.[a-z]{{1,4}}{_END}|(?-i:[a-z]{{2,12}})/|(?:sha|base|utf|aes|rsa|oauth|ed)-?\d{{1,5}}{_END})"
_EVERYDAY = _any(
    """a an the is it in to of for from and or not if as at be by with that this too now still also only just always
    never same set sent kept shown hidden wrong empty blank bad weak strong short long valid invalid correct incorrect
    optional visible there here fine ok new old my your our we you i please see use add fix make what when str string
    int bool boolean any text bytes await password secret token [a-z]{2,12}(?:ed|ing|ly)"""
)
_NO_WORD = rf"(?!{_EVERYDAY}{_END})"
# Unlike a word: it mixes letters with digits or signs, changes case often, or is very long.
_NONWORD = (
    r"""(?=[^\s"'`]{6})(?=[^\s"'`]{0,64}?(?:[a-z]\d|\d[a-z]|[a-z][-_]\d{3}|\w[!@#%^*+$]\w|\d{6}|[a-z]{18}"""
    r"|(?-i:[a-z][A-Z]{2}[a-z]|(?:[A-Z][a-z]{1,2}){3})))"
)
# Unlike a name in code, a hash or an id: a long run of both cases, with digits here and there.
_RANDOM = (
    r"(?=[\w+/-]{0,12}?(?=[a-z0-9+]{16})(?-i:(?=[a-z0-9+]{0,30}[A-Z])(?=[A-Z0-9+]{0,30}[a-z]))"
    r"(?:[a-z+]{0,20}+\d{1,9}+(?=[a-z+])){2})"
)
_LONG = r"(?=[\w+/-]{0,24}?(?=[a-z0-9]{12})[a-z]{0,20}\d{1,20}[a-z])"
_BARE = r"""(?:[^\s"'`;&|\\,)}<>]|[,)}<>](?=[\w!@#%^*+])|\\[^nrt"'\r\n])++"""
_QUOTED = r"""(?:'\\''|'"(?=[\w'])|"'(?=\w)|(?!(?P=quote))(?:\\.|[^\n]))++"""
# A quote that is never closed was cut short, or is itself inside other quotes, which must outlive the masking.
_IN_QUOTES = rf"""(?:(?=[^\n]{{1,2000}}?(?P=quote)){_QUOTED}|[^\n"']++)"""
# Passes over an option that is masked already, so that the program's next one is found.
_NOT_MASKED = r"""(?!["']?•••(?(quote)(?P=quote)|(?![^\s"';&|])))"""


def _value(both: str = "", bare: str = "") -> str:
    """Returns a pattern for a value, which must pass the first check, and the second too unless it is in quotes."""
    return (
        rf"""(?:\$(?='))?+(?P<quote>\\?["'`])?+(?![\s,;|)]|{_REFERENCE}){both}"""
        rf"(?P<secret>(?(quote){_IN_QUOTES}|{bare}{_BARE}))"
    )


def _flag(flags: str) -> str:
    """Returns a pattern for what follows a program's name, up to the value of one of these one-letter options."""
    return rf"{_ARGUMENTS}(?-i:-[{flags}])(?:{_GAP}(?!-)|=)?+{_value(_NOT_MASKED)}"


# The rest of a name like API_TOKEN_PROD, unless it says that the value is only about the secret.
_ABOUT = _any(
    """file path dir url uri endpoint name id type kind count limit budget size length len max min ttl timeout expiry
    expires at env var header prefix field stdin usage cost rate mode method provider enabled required policy used"""
)
_REST = (
    rf"(?:(?:[_-]|(?-i:(?=[A-Z][a-z])))(?!{_ABOUT}(?-i:(?![a-z]))(?:(?![a-z])|(?-i:"
    rf"(?<=[a-z]))))[a-z0-9]{{1,20}}+){{0,3}}\d{{0,2}}"
)
_PASSWORDS = "password passwd passphrase passcode"
_TOKENS = "token secret credential credentials creds apikey"
_KEY_KINDS = (
    "api access secret private account signing encryption master license licence shared subscription app auth client"
    " admin service session deploy storage functions"
)
_SECRET_KEY = _after(" ".join(f"{kind} {kind}[_\\s.-]" for kind in _KEY_KINDS.split()))
_NO_SECRET = rf"(?!{_SETTING}|{_PATH}|{_TICKET})"
_TOKEN_VALUE = _value(
    _NO_SECRET + _NO_WORD, rf"(?!{_CODE})(?:{_NONWORD}|(?<==)(?=[^\s,)]{{4}})|(?=•|[\w-]{{8,200}}(?:[\s\"']|\Z)))"
)
_LINK_WORDS = (
    r"[*`]{0,2}(?: (?:for|of|to|on)(?: [\w.@/-]{1,40}){1,3}?(?=:| is))?(?:'s| (?:is|was|to|as|is now))?:?\s{1,9}\*{0,2}"
)
_KEY = r"(?P<secret>[\w+/=-]{8,}+(?:\.[\w+/=-]{4,}+)*+)"
_USER = r"""[^\s/:@"'`]{0,100}+"""
_LOGIN_OPTION = r"(?-i:-[a-zA-Z]{0,6}?[uUa]|--(?:proxy-)?user|--auth)"
_SCHEMES = _any("bearer basic token digest negotiate ntlm apikey api-key key bot oauth ssws splunk aws4-hmac-sha256")

SHAPES = (
    # Keys that say what they are.
    Shape(
        "private key",
        "-----begin",
        r"""[A-Z0-9 ]{1,20}PRIVATE KEY(?: BLOCK)?-----(?!["'] )(?P<secret>(?:(?!-----END)[\s\S])++)""",
    ),
    Shape(
        "vendor's prefix",
        "sk_live_ sk_test_ rk_live_ rk_test_ sk_prod_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glptt- glrt-"
        " gldt- glcbt- gloas- glsa_ xoxa- xoxb- xoxc- xoxd- xoxe- xoxp- xoxr- xoxs- xapp- lin_api_ lin_oauth_"
        " ya29. hvs. hvb. hvr."
        " shpat_ shpca_ shppa_ shpss_ dop_v1_ doo_v1_ dor_v1_ dp.pt. dp.st. sq0atp- sq0csp- gocspx- xkeysib-"
        " dckr_pat_ sntrys_ sntryu_ pscale_tkn_ pscale_pw_ tskey- age-secret-key- sb_secret_ atlasv1.",
        _KEY,
        _START,
    ),
    Shape("sk- key", "sk-", _KEY, r"(?:(?<![\w-])|(?<=\\[nt]))"),
    Shape(
        "short prefix",  # which ordinary names have too, like npm_config_cache
        "npm_ hf_ sg. pypi- sk_ gsk_ xai- pplx- r8_ sbp_ pul- pmak- glc_ nrak- figd_ ntn_ secret_ key- rubygems_ dapi"
        " ops_ fo1_ fm2_ nfp_ rnd_ tvly- lsv2_ pat- sl. sqp_ squ_ hrku- nvapi- aiza atatt ltai akcp 1//0",
        rf"(?!-|live_|test_|prod_)(?=[\w.-]{{20}})(?:{_LONG}|(?=[a-z]{{30}})){_KEY}",
        _START,
    ),
    Shape("AWS key id", "akia asia abia acca", r"(?P<secret>(?-i:[0-9A-Z]{16}))\b", _START),
    Shape(
        "JSON web token",
        "eyj",
        r"(?=[\w-]{8,2000}+(?:\.|…|\Z))(?P<secret>[\w.-]++)",
        rf"{_START}(?<![_-])(?-i:(?=eyJ))",
    ),
    # Addresses.
    Shape(
        "URL's password",
        "://",
        rf"""(?:{_USER}@)?{_USER}:(?!//|{_REFERENCE}|\d{{2,5}}(?:[?#,]|/(?![^\s/@]{{1,200}}@[a-z])))"""
        r"""(?P<secret>[^\s"'`]{1,500}(?<!/)(?=@)|(?<!\[:)(?![$:{]|\d++(?![a-z]))[^\s"'`@\]]{4,500}\Z)""",
    ),
    Shape(
        "URL's user",
        "://",
        rf"""(?!{_REFERENCE})(?:(?=[^\s/:@]{{1,300}}@){_after("http:// https://")}|{_LONG})"""
        r"""(?P<secret>[^\s/:@"'`?#]{1,300}+)(?=(?::[^\s/@]{0,200})?@)""",
        needs="@",
    ),
    Shape(
        "Go's database address",
        ":",
        r"""(?!//|\$)(?P<secret>[^\s"'`]{1,200}?)(?=@(?:tcp|unix)\()""",
        r"(?<=\w)",
        needs="@",
    ),
    Shape(
        "webhook",
        "hooks.slack.com/ discord.com/api/webhooks/ discordapp.com/api/webhooks/ webhook.office.com/"
        " outlook.office.com/webhook/ hooks.zapier.com/ api.telegram.org/bot hc-ping.com/",
        rf"(?:services/)?+(?!{_REFERENCE})(?P<secret>{_BARE})",
    ),
    Shape("another webhook", "://", rf"\S{{1,100}}?hooks?/(?:[\w-]{{1,40}}/){{0,3}}?{_LONG}(?P<secret>[\w-]{{16,}}+)"),
    Shape(
        "URL's query",
        "sig= signature= key= code= auth= jwt= session= sessionid= sid= hmac=",
        _value(_NO_SECRET, rf"(?:{_NONWORD}|(?=•|[\w%+/-]{{16}}))"),
        _after("[?&;] amz- goog-"),
    ),
    # Headers.
    Shape(
        "Authorization header",
        "authorization",
        rf"""(?:{_SET_TO}|["'], ?)\\?["'`]?"""
        rf"""(?:{_SCHEMES}\s{{1,9}}|(?:[a-z-]{{2,20}} )?(?={_NONWORD}|[\w-]{{8,200}}["']))"""
        rf"(?!{_SCHEMES}\b|{_REFERENCE}|{_CODE}){_NO_WORD}(?P<secret>{_BARE})",
    ),
    Shape("bearer token", "bearer", rf"\s{{1,9}}(?:{_NONWORD}|(?=•|[\w.-]{{6,200}}[\"'])){_value()}", _START),
    Shape(
        "cookie",
        "cookie cookies",
        rf"""(?:{_SET_TO}|(?<=--cookie) )\\?["']?[\w.-]{{1,60}}=(?!{_REFERENCE})"""
        rf"(?P<secret>{_BARE}(?:; ?[\w.-]{{1,60}}={_BARE})*+)",
    ),
    # Values with a telling name.
    Shape(
        "password's name",
        _PASSWORDS,
        _REST + _SET_TO + _value(rf"(?!{_SETTING}|{_PATH})", rf"(?!{_CODE})(?:(?<==)|{_NO_WORD})"),
    ),
    Shape("token's name", _TOKENS, _REST + _SET_TO + _TOKEN_VALUE, "(?<!max_)"),
    Shape("secret key's name", "key", _REST + _SET_TO + _TOKEN_VALUE, _SECRET_KEY),
    Shape(
        "short name",
        "pass pwd pw auth psk jwt sessionid passwords secrets",
        _SET_TO + _value(_NO_SECRET + rf"(?!{_CODE})(?:{_NONWORD}|(?<==)(?<!auth=)(?=\w{{4}}))"),
        rf"(?:{_START}|(?-i:(?<=[a-z])(?=[A-Z])))(?!(?-i:PASS: ))",
    ),
    Shape("any key's name", "key", _REST + _SET_TO + _value(rf"{_NO_SECRET}(?:{_LONG}|(?<=_key=){_NONWORD})")),
    Shape(
        "environment variable",
        "token secret pass _pwd _pw _key _keys _pat _auth _salt _pin _dsn _cookie secrets",
        rf"(?-i:(?<=[A-Z])(?=[A-Z0-9_]{{0,60}}=)){_REST}={_value(_NO_SECRET)}",
        r"(?<!max_)(?<!by)(?<!com)(?<!sort)(?<!cache)(?<!issue)(?<!project)(?<!primary)(?<!partition)(?<!public)",
    ),
    Shape(
        "random value",
        "= :",
        rf"""(?:(?<==)|(?=[ "'])) ?\\?["']?(?=[\w+/-]{{16}})(?!{_PATH}|toolu_|msg_|req_){_RANDOM}"""
        rf"""(?P<secret>[\w+/=-]++)""",
    ),
    Shape("element", f"{_PASSWORDS} {_TOKENS}", r">(?!\$\{)(?P<secret>[^<\s]{1,300})</"),
    Shape(
        "name and value",
        f"{_PASSWORDS} {_TOKENS} _key",
        rf"""["']?,?\s{{1,40}}(?:["']|--)?value(?:{_SET_TO}| ){_value(_NO_SECRET + _NO_WORD)}""",
    ),
    # Programs' options.
    Shape(
        "long option",
        f"{_PASSWORDS} {_TOKENS} pass pwd secret-string",
        rf"(?<!--no-password){_GAP}(?![-<>]|\d>){_value(_NO_SECRET, _NO_WORD + '(?!pass:|env:|file:)')}",
        rf"(?:(?<=[\s-]-)|{_after(' '.join(f'--[a-z-]{{{n}}}-' for n in range(2, 17)))}|{_after('-store -key')})",
    ),
    Shape(
        "key option", "key", rf"{_GAP}(?![-<>]){_value(_NO_SECRET, _NONWORD)}", rf"(?:(?<=--)|(?<=[_-]){_SECRET_KEY})"
    ),
    Shape(
        "login option",
        "curl http https xh",
        rf"""{_ARGUMENTS}{_LOGIN_OPTION}(?:{_GAP}|=)?(?P<quote>\\?["'])?+(?:[^\s:"']{{1,100}}:(?=[^\s"'])|"""
        rf"""(?={_USER}:(?![^\s"'])))"""
        rf"(?!{_REFERENCE}){_NOT_MASKED}(?P<secret>(?(quote){_IN_QUOTES}|[\"']?{_BARE}))",
        _START,
    ),
    Shape(
        "curl's cookie", "curl", rf"""{_ARGUMENTS}(?-i:-b){_GAP}(?=["']?[\w.-]{{1,60}}=){_value(_NOT_MASKED)}""", _START
    ),
    Shape("MySQL", "mysql mariadb", rf"[\w.-]{{0,12}}{_ARGUMENTS}(?-i:-p)(?:{_GAP}{_NONWORD})?{_value()}", _START),
    Shape("sshpass", "sshpass", rf"(?:{_GAP}-[vP]\w{{0,20}})??{_GAP}(?-i:-p)(?:{_GAP})?{_value()}"),
    Shape("login -p", "login", _flag("p"), r"(?<=[a-z] )(?<!run )"),
    Shape("-p", "twine mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh 7z 7za", _flag("p"), _START),
    Shape("Neo4j", "cypher-shell", _flag("p")),
    Shape("-t", "vercel doctl flyctl", _flag("t"), _START),
    Shape("--auth", "--auth", rf"{_GAP}(?!-){_value(_NO_SECRET, _NONWORD)}"),
    Shape("Sonar", "sonar.login=", _value()),
    Shape("MinIO", "mc", rf" (?:alias set|config host add){_GAP}(?:{_ARGUMENT}){{3}}{_value()}", _START),
    Shape(
        "secrets set",
        "secrets secret config:set variables",
        rf"(?: set)?(?<=set){_ARGUMENTS}\w{{1,60}}={_value(_NO_SECRET + _NOT_MASKED)}",
    ),
    Shape(
        "PostgreSQL's password file",
        ":",
        r"""(?:\d{2,5}|\*):[\w*-]{1,63}:[\w*.@-]{1,63}:(?P<secret>[^\s"'$][^\s"']{0,200}+)"""
        r"""(?=["']? ?>[^\n]{0,80}pgpass)""",
        needs=">",
    ),
    Shape("-P", "sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub ipmitool", _flag("P"), _START),
    Shape("-w", "ldapsearch ldapadd ldapmodify ldapwhoami add-generic-password add-internet-password", _flag("w")),
    Shape("Redis", "redis-cli valkey-cli", rf"{_ARGUMENTS}(?:(?-i:-a)|auth){_GAP}{_value()}"),
    Shape("Kubernetes secret", "--from-literal", rf"""[= ]["']?[\w.-]{{1,60}}={_value(_NO_SECRET)}"""),
    Shape("Samba or lftp", "smbclient rpcclient lftp", rf"""{_ARGUMENTS}-u ?["']?[\w.@/\\-]{{1,60}}[%,]{_value()}"""),
    Shape("Oracle", "sqlplus expdp impdp", rf"""{_ARGUMENTS}\w{{1,60}}/(?!\$)(?P<secret>[^\s@]{{1,200}})(?=@)"""),
    Shape("RabbitMQ", "rabbitmqctl", rf" (?:add_user|change_password){_GAP}{_ARGUMENT}{_value()}"),
    Shape("PowerShell", "convertto-securestring", rf"{_GAP}(?:-String )?(?!-){_value()}"),
    Shape("login in code", "auth", rf"""=?\(["'][^"'\n]{{0,100}}["'], ?(?=["']){_value()}"""),
    Shape("OpenSSL", "pass:", _value(), r"(?<=[\s\"'=])(?-i:(?=pass))"),
    Shape("OpenSSL's key", "openssl", rf"{_ARGUMENTS}-(?:k|hmac){_GAP}{_value()}"),
    Shape("ssh-keygen", "ssh-keygen", _flag("NP")),
    Shape(
        "htpasswd",
        "htpasswd",
        rf"{_GAP}-(?:\w{{0,4}}n\w{{0,4}}|\w{{0,4}}b\w{{0,4}}{_GAP}\S{{1,200}}){_GAP}{_ARGUMENT}{_value()}",
    ),
    Shape("Vault", "vault", rf" (?:login|operator unseal){_GAP}(?!-){_value(_NONWORD)}", _START),
    Shape("gh secret", "secret", rf" set{_ARGUMENTS}(?:--body|-b)(?:{_GAP}|=)?{_value()}"),
    Shape(
        "setting",  # like `aws configure set aws_secret_access_key …`
        "set setx setenv",
        rf"""{_GAP}(?:-[\w-]{{1,20}} ){{0,3}}(?=["']?[^\s=]{{0,200}}?"""
        rf"""(?:token|secret|password|[_.-]key|apikey|_auth|pass)["']?\s)"""
        rf"(?=\S{{0,200}}?(?:[_.:]|(?-i:[A-Z]{{3}}))){_ARGUMENT}(?!-){_value(_NO_SECRET, _NO_WORD)}",
        _START,
    ),
    Shape(
        "piped in",
        "echo printf",
        rf"""{_GAP}(?:-[ne]{{1,2}} |["']?%s(?:\\n)?["']? )?+(?=[^|\n]{{1,500}}\|[^|;&\n]{{0,200}}?"""
        r"(?:-stdin|--with-token|passphrase-fd|sudo (?-i:-\w?S)|passwd\b|secret "
        r"(?:set|put|create)|secrets (?:create|versions)"
        rf"|env add)){_value()}",
        _START,
        needs="|",
    ),
    Shape("here-string", "-stdin --with-token chpasswd", rf"[^|;&\n<]{{0,200}}<<< ?{_value()}"),
    Shape(
        "SQL",
        "password identified",
        rf"""(?: with \w{{1,40}})?(?: by)?(?: |(?<=password)\()(?=\\?["']){_value()}""",
        _NOT_SOUGHT,
    ),
    # Sentences.
    Shape(
        "password in a sentence",
        f"{_PASSWORDS} pwd pw",
        _LINK_WORDS
        + _value(
            _NO_SECRET, rf"(?!{_CODE})(?:{_NONWORD}|(?<= is ){_NO_WORD}(?=\S{{4,200}}+(?:(?<=[.,!])|\n|\Z| and )))"
        ),
        _START + _NOT_SOUGHT,
    ),
    Shape(
        "pass in a sentence",
        "pass",
        rf"(?: is)? {_value(f'(?!{_CODE}|{_NAME}){_NONWORD}')}",
        rf"{_START}(?-i:(?=pass))",
    ),
    Shape(
        "token in a sentence",
        f"{_TOKENS} key authtoken",
        _LINK_WORDS + _value(rf"{_NO_SECRET}(?!{_CODE}|{_NAME}){_NONWORD}"),
        _START,
    ),
)
