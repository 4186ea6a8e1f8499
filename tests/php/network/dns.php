<?php
// PHP cannot be pointed at a name server, so the expected output follows its manual instead of a run.
require __DIR__ . '/support.inc';

$configuration = tmpfile();
fwrite($configuration, 'nameserver ' . start_server(__DIR__ . '/dns_server.inc') . "\nsearch test\noptions attempts:1 timeout:30\n");
if (ini_set('phpr.resolv_conf', stream_get_meta_data($configuration)['uri']) === false) {
    exit("The machine's own name servers are not to be asked.\n");
}

foreach ([DNS_A | DNS_AAAA, DNS_SOA, DNS_MX, DNS_TXT, DNS_SRV, DNS_CAA, DNS_CNAME] as $type) {
    show('records', dns_get_record('example.test', $type));
}
show('a name that points at itself', dns_get_record('example.test', DNS_PTR));
show('raw', count(dns_get_record('example.test', 16, raw: true)[0]), dns_get_record('example.test', 16, raw: true)[0]['data']);
dns_get_record('example', DNS_A, $authorities, $additions);
show('sections', $authorities, $additions);
show('mx', getmxrr('example.test', $hosts, $weights), $hosts, $weights, dns_get_mx('other.test', $hosts), $hosts);
show('check', checkdnsrr('example.test'), dns_check_record('example.', 'a'), dns_check_record('example.test', 'NS'));
show('failures', dns_get_record('other.test', DNS_A), dns_get_record('broken.test', DNS_A), dns_get_record('a..b', DNS_A));
attempt('type', fn() => dns_get_record('example.test', 4));
attempt('type', fn() => checkdnsrr('example.test', 'B'));
