//! HTML as `DOMDocument` has it: the tokens of HTML5, built into a tree by the looser rules of HTML 4.

mod read;
mod tokens;
mod write;

pub use read::parse_html;
pub use write::to_html;

fn is_among(name: &[u8], list: &str) -> bool {
    list.split(' ').any(|listed| listed.as_bytes().eq_ignore_ascii_case(name))
}

pub fn is_void(name: &[u8]) -> bool {
    is_among(
        name,
        "area base basefont bgsound br col embed frame hr img input isindex keygen link meta param source track wbr",
    )
}

/// Whether markup and references mean nothing inside it.
fn has_raw_text(name: &[u8]) -> bool {
    is_among(name, "script style xmp iframe noembed noframes plaintext")
}

fn is_block(name: &[u8]) -> bool {
    is_among(
        name,
        "address area base blockquote body caption center col colgroup dd dir div dl dt fieldset form frame frameset \
         h1 h2 h3 h4 h5 h6 head hr html isindex legend li link menu meta noframes noscript ol optgroup option p param \
         pre source style table tbody td tfoot th thead title tr track ul wbr",
    )
}

/// Whether the start of `next` ends `open`.
fn is_closed_by(open: &[u8], next: &[u8]) -> bool {
    let closers = match open {
        b"a" => "a fieldset table td th",
        b"address" => "dd dl dt form li ul",
        b"b" | b"i" => "center p td th",
        b"big" | b"s" | b"small" | b"strike" | b"tt" => "p",
        b"caption" => "col colgroup tbody tfoot thead tr",
        b"colgroup" => "colgroup tbody tfoot thead tr",
        b"dd" => "dt",
        b"dir" | b"menu" => "dd dl dt form ul",
        b"dl" => "form li",
        b"dt" => "dd dl",
        b"font" => "center td th",
        b"form" | b"ol" => "form",
        [b'h', b'1'..=b'6'] => "fieldset form li p table",
        b"head" => {
            "a abbr acronym address b bdo big blockquote body br center cite code dd dfn dir div dl dt em fieldset font \
             form frameset h1 h2 h3 h4 h5 h6 hr i iframe img kbd li listing map menu ol p pre q s samp small span \
             strike strong sub sup table tt u ul var xmp"
        }
        b"legend" => "fieldset",
        b"li" => "li",
        b"listing" | b"pre" => "dd dl dt fieldset form li table ul",
        b"option" => "optgroup option",
        b"p" => {
            "address blockquote body caption center col colgroup dd dir div dl dt fieldset form frameset h1 h2 h3 h4 h5 \
             h6 head hr li listing menu ol p pre table tbody td tfoot th title tr ul xmp"
        }
        b"span" => "td th",
        b"tbody" | b"thead" => "tbody tfoot",
        b"td" | b"th" => "tbody td tfoot th tr",
        b"tfoot" => "tbody",
        b"tr" => "tbody tfoot tr",
        b"u" => "p td th",
        b"ul" => "address form menu pre",
        _ => return false,
    };
    is_among(next, closers)
}

/// An end tag closes no open element of a higher rank.
fn rank(name: &[u8]) -> u8 {
    match name {
        b"div" => 1,
        b"td" | b"th" => 2,
        b"tr" => 3,
        b"thead" | b"tbody" | b"tfoot" => 4,
        b"table" => 5,
        b"head" | b"body" => 6,
        b"html" => 7,
        _ => 0,
    }
}

/// Whether white space in or after it is kept under `LIBXML_NOBLANKS`.
fn takes_text(name: &[u8]) -> bool {
    is_among(
        name,
        "a abbr acronym address applet b bdo big blockquote body button caption center cite code dd del dfn div dt em \
         font form h1 h2 h3 h4 h5 h6 i iframe ins kbd label legend li noframes noscript object p pre q s samp small \
         span strike strong td th tt u var",
    )
}
