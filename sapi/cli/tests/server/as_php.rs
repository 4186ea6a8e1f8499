//! Responses that must be PHP's, byte for byte. `tests/web/*.out` hold what `php -S` answered; to record them again,
//! run these tests with `PHPR_RECORD=/path/to/php`.

use std::fs;
use std::io::Read;

use crate::harness::{FORM, PHPR, Server, get, running, web_folder, with_body};

fn multipart(first_words: &str, parts: &[(&str, &str)], ending: &str) -> String {
    let parts =
        parts.iter().map(|(head, body)| format!("--XX\r\nContent-Disposition: form-data; {head}\r\n\r\n{body}"));
    with_body(first_words, "multipart/form-data; boundary=XX", &(parts.collect::<Vec<_>>().join("\r\n") + ending))
}

const END: &str = "\r\n--XX--\r\n";

fn routing() -> Vec<String> {
    let targets = "/?all /index.php/a%20b/../c//d?all /no/such.file?all /note.txt /note.txt/more /docs /docs/deep/er \
        /empty/file.unknown /../../note.txt /%2e%2e/outside.php?all http://other/note.txt /index.php?#fragment";
    let others = ["HEAD /note.txt HTTP/1.1\r\n\r\n", "HEAD /?a HTTP/1.1\r\n\r\n", "POST /note.txt HTTP/1.0\r\n\r\n"];
    targets.split(' ').map(get).chain(others.map(String::from)).collect()
}

fn variables() -> Vec<String> {
    let headers = "Cookie: a=1; a=2; b%20c.d=x+y%21; e;=f; g[]=1; g[]=2; ..Host-h=1\r\nProxy: x\r\nX-One-Two: 3\r\n";
    vec![
        get("/?a=1+2&b[]=%41&b[x][]=%zz&c.d%20e=&f[=1&g[1]x=2&&=3&+h=4&i%00j=5&7=8"),
        format!("GET /?all&a=0&g[5]=3 HTTP/1.1\r\n{headers}Authorization: Basic YW5uOnA6dw==\r\n\r\n"),
        "GET /?all HTTP/1.1\r\nAuthorization: basic YW5uOg==\r\n\r\n".into(),
        "GET /?all HTTP/1.0\r\nAuthorization: Digest realm=x\r\n\r\n".into(),
        with_body("POST /?all&a[x]=1&b=2", FORM, "a[y]=3&b=4;c=5&&d"),
        with_body("POST /", "Application/X-WWW-Form-UrlEncoded; charset=x", "a=%C3%A9"),
        with_body("POST /", "application/json", "{\"a\":1}"),
        with_body("PUT /", FORM, "a=1"),
        format!("POST / HTTP/1.1\r\nContent-Type: {FORM}\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\na=\r\n3\r\n123\r\n0\r\n\r\n"),
        get(&(running("$_GET['n'] = 1; echo json_encode([filter_input(INPUT_GET, 'n', FILTER_VALIDATE_INT), filter_has_var(INPUT_POST, 'n'),
            filter_input_array(INPUT_GET, ['n' => FILTER_VALIDATE_FLOAT, 'm' => FILTER_DEFAULT])]);") + "&n=42")),
        get(&running("echo json_encode([PHP_SAPI, defined('STDIN'), isset($argv), array_map('ini_get', ['html_errors', 'max_execution_time', 'implicit_flush'])]);")),
        with_body(&format!("PUT {}", running("$a = fopen('php://input', 'r'); echo fread($a, 2), file_get_contents('php://input'); rewind($a); fpassthru($a);")), "a/b", "body"),
    ]
}

fn uploads() -> Vec<String> {
    let parse = |options: &str| {
        format!("PUT {}", running(&format!(
        "try {{ [$a, $b] = request_parse_body({options}); echo json_encode([$a, array_column($b, 'size'), array_column($b, 'error')]); }}
        catch (RequestParseBodyException $e) {{ echo $e->getMessage(); }}"
    )))
    };
    let moving = "$from = $_FILES['f']['tmp_name']; $to = \"$from.moved\"; var_dump(move_uploaded_file($from, $to), file_get_contents($to),
        (fileperms($to) & 0777) == (0666 & ~umask()), is_uploaded_file($from), move_uploaded_file($to, $from)); unlink($to);";
    let mixed = [
        ("name=\"a[]\"", "one\r\ntwo"),
        ("name=a[]", ""),
        ("name='semi;colon'; x=1", "--XY"),
        ("name=\"f.g\"; filename=\"C:\\\\dir/na\\\"me.txt\"\r\ncontent-type: text/plain; charset=x", "text\r\n"),
        ("name=\"many[x][]\";\r\n filename=\"1\"", "1"),
        ("name=\"many[x][]\"; filename=\"\"", ""),
        ("filename=\"nameless\"", "2"),
    ];
    let (file, long) = ("name=f; filename=f", "x".repeat(200));
    vec![
        multipart("POST /", &mixed, END),
        multipart("POST /", &[(file, &long), ("name=MAX_FILE_SIZE", "3"), ("name=g; filename=g", "four")], END),
        multipart("POST /", &[("name=a", "1"), (file, "cut off")], ""),
        multipart("POST /", &[("name=\"f[a]b\"; filename=f", "1"), ("name=a", "1")], END),
        multipart("POST /", &[("name=a", "1"), ("nothing", "1"), ("name=b", "1")], END),
        with_body("POST /", "multipart/form-data", "x"),
        with_body("POST /", "multipart/form-data; boundary=\"XX", "x"),
        multipart(&format!("POST {}", running(moving)), &[(file, "moved")], END),
        multipart(&parse(""), &mixed, END),
        multipart(&parse("['max_file_uploads' => 1]"), &mixed, END),
        multipart(&parse("['max_multipart_body_parts' => 2]"), &mixed, END),
        multipart(&parse("['upload_max_filesize' => '1K']"), &[(file, &long)], END),
        with_body(&parse("['max_input_vars' => 1]"), FORM, "a=1&b=2"),
        with_body(&parse("['post_max_size' => 2]"), FORM, "a=1"),
        with_body(&parse(""), "Text/Plain; a", "a=1"),
    ]
}

fn excess() -> Vec<String> {
    let many = (0..15).map(|index| format!("v{index}=1")).collect::<Vec<_>>().join("&");
    vec![
        get(&format!("/?{many}")),
        with_body("POST /", FORM, &many),
        get("/?a[1][2][3][4]=1&a[0]=2&b=3"),
        with_body("POST /", FORM, &format!("a={}", "x".repeat(1100))),
        multipart("POST /", &[("name=f[]; filename=f", "1"); 6], END),
    ]
}

fn responses() -> Vec<String> {
    let scripts = [
        "header('Content-Type: text/plain'); header('A: 1'); header('a: 2'); header('B: 1'); header('B: 2', false); print_r(headers_list());",
        "header('Content-Type: image/png'); header_remove('x-powered-by'); echo json_encode(apache_response_headers());",
        "header_remove('Content-Type'); echo 1;",
        "header_remove(); ini_set('default_charset', 'latin1'); echo 1;",
        "header('Location: /there'); echo http_response_code();",
        "http_response_code(201); header('Location: /there');",
        "header('HTTP/1.1 418 Teapot'); header('A: 1');",
        "header('HTTP/1.1 418 Teapot'); header('A: 1', true, 299);",
        "header('WWW-Authenticate: Basic');",
        "http_response_code(304);",
        "ob_start(); header(\"A: 1\\r\\nB: 2\"); header(\"A: 1\\nB\"); header(\"A: \\0\"); header(\"C: 3\\r\\n\");",
        "echo 1; header('A: 1'); var_dump(setcookie('a', 'b'), headers_sent());",
        "flush(); var_dump(headers_sent()); ",
        "header_register_callback(function () { header('N: ' . count(headers_list())); });",
        "setcookie('a', 'b c;'); setrawcookie('d', 'e%20', 5, '/p', 'x.test', true, true); setcookie('gone');
        setcookie('f', 'g', ['SameSite' => 'Lax', 'secure' => 1, 'partitioned' => 1]);",
        "echo $undefined, '<'; missing();",
        "echo []['a&b']; fopen('/<\"&', 'r'); echo error_get_last()['message']; throw new Exception('<\"');",
        "ini_set('display_errors', 0); register_shutdown_function(function () { echo http_response_code(); }); missing();",
        "ini_set('display_errors', 0); http_response_code(404); throw new Exception;",
        "ob_start(fn ($text) => strtoupper($text)); echo 'buffered'; header('A: 1'); exit(' and ended');",
    ];
    scripts.map(|code| get(&running(code))).into()
}

fn transcript(program: &str, arguments: &[&str], requests: &[String]) -> String {
    let limits = [
        "upload_max_filesize=100",
        "post_max_size=1K",
        "max_input_vars=12",
        "max_input_nesting_level=3",
        "max_file_uploads=4",
    ];
    let settings = limits
        .into_iter()
        .chain(["phpr.refuse_excess_input=0", "opcache.enable=0"])
        .flat_map(|setting| ["-d", setting]);
    let server = Server::start(
        program,
        &settings.chain(["-S", "127.0.0.1:0", "-t", "site"]).chain(arguments.iter().copied()).collect::<Vec<_>>(),
    );
    let exchange = |(request, number): (&String, u32)| {
        let mut response = String::new();
        // PHP closes every connection.
        server
            .connect()
            .send(request.replacen("\r\n", "\r\nConnection: close\r\n", 1))
            .0
            .read_to_string(&mut response)
            .unwrap();
        let lines = response.split_inclusive('\n').filter(|line| !line.starts_with("Date: "));
        let lines = lines
            .map(|line| if line.starts_with("X-Powered-By: PHP/8.5") { "X-Powered-By: PHP/8.5\r\n" } else { line });
        format!(
            "=== {number}\n{}\n",
            lines.collect::<String>().replace("\r\n", "\\r\n").replace(web_folder().to_str().unwrap(), "")
        )
    };
    requests.iter().zip(1..).map(exchange).collect()
}

fn compare(name: &str, arguments: &[&str], requests: &[String]) {
    let file = web_folder().join(name).with_extension("out");
    if let Ok(php) = std::env::var("PHPR_RECORD") {
        fs::write(&file, transcript(&php, arguments, requests)).unwrap();
    }
    let expected = fs::read_to_string(file).unwrap();
    for mode in ["--jit=off", "--jit=eager"] {
        let answered = transcript(PHPR, &[&[mode, "--workers=1"], arguments].concat(), requests);
        let pairs = answered.split("=== ").zip(expected.split("=== ")).filter(|(ours, theirs)| ours != theirs);
        let differences: String =
            pairs.map(|(ours, theirs)| format!("--- phpr, request {ours}--- PHP, request {theirs}")).collect();
        assert!(answered == expected, "{name} with {mode}:\n{differences}");
    }
}

#[test]
fn paths_lead_to_the_same_files() {
    compare("routing", &[], &routing());
}

#[test]
fn a_router_answers_or_declines() {
    let targets = ["/routed/a.b", "/note.txt", &running("echo $from_router, ' in ', getcwd();")];
    compare("router", &["router.php"], &targets.map(get));
}

#[test]
fn variables_are_the_same() {
    compare("variables", &[], &variables());
}

#[test]
fn uploads_are_the_same() {
    compare("uploads", &[], &uploads());
}

#[test]
fn excess_input_is_cut_the_same_when_it_is_not_refused() {
    // PHP gives some of these warnings before it has added its own header.
    compare("excess", &["-d", "expose_php=0"], &excess());
}

#[test]
fn headers_and_statuses_are_the_same() {
    compare("responses", &[], &responses());
}
