// Judges url_node_test.c's cases. Each is four lines: a base or nothing, a text, our reading or
// nothing, and the credentials that we found. They may differ from Node's only as docs/urls.md says.
'use strict';
const {domainToUnicode} = require('url');

const utf8 = bytes => Buffer.from(bytes, 'latin1').toString();
const decoded = text => text.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(`0x${hex}`));
const labelsOf = url => url.hostname.replace(/\.$/, '').split('.');
const unicodeLabelsOf = url => labelsOf(url).map(label => /^xn--.*[^-]$/.test(label) ? domainToUnicode(label) : label);

function read(text, base) {
    try {
        const url = new URL(text, base || undefined);
        return /^https?:$/.test(url.protocol) ? url : null;
    } catch {
        return null;
    }
}

// What is sent. The standard has encoded ^ in a path since 2025, and Node 18 and 20 do not. They also
// miss the dot segments in "/a/.b/..", unless the path starts with one.
function sent(url) {
    const path = new URL(`http://a/.${url.pathname}`).pathname.replaceAll('^', '%5E');
    return url.origin + path + url.href.split('#')[0].match(/\?.*|$/)[0];
}

const credentialsOf = url => url.username || url.password ? decoded(`${url.username}:${url.password}`) : '';

// What we must refuse, though Node does not.
const refusals = {
    'backslash': (url, text, base) => !base && /^[^:]*:[/\t]*[^/?#]*\\/.test(text),
    'credentials': (url, text, base) =>
        !base && (/[\0-\x1f\x7f]/.test(credentialsOf(url)) || decoded(url.username).includes(':')),
    'port 0': url => url.port === '0',
    'not a DNS name': url => !url.hostname.startsWith('[') &&
        (labelsOf(url).join('.').length > 253 || !labelsOf(url).every(label => /^[\w-]{1,63}$/.test(label))),
};

// What libidn2 may refuse. It depends on how the label was written, and on the library's version.
const idnaRefusals = {
    'hyphens': (url, text) => /[^\0-\x7f]/.test(decoded(text)) &&
        unicodeLabelsOf(url).some(label => /^-|-$|^..--/u.test(label)),
    // Node lets some labels break RFC 5893's rule.
    'mixed directions': url => unicodeLabelsOf(url).some(label =>
        /\p{Script=Hebrew}/u.test(label) && /\P{Script=Hebrew}/u.test(label)),
    'symbol beside a deviation': url =>
        /[ßς]/.test(unicodeLabelsOf(url)) && /\p{S}/u.test(unicodeLabelsOf(url)),
};

// The name of the outcome, or undefined for a fault.
function judge(base, text, ours, credentials) {
    const url = read(text, base);
    if (url === null && ours === '') {
        return 'both refuse';
    }
    if (url === null) {
        if (/\[.*%.*\]/.test(text) && /^https?:\/\/\[[^\]]*%25/.test(ours)) {
            return 'zone';
        }
        const hosts = [ours, base].map(href => href.split('/')[2] ?? '');
        return hosts.some(host => host.includes('xn--') && !read(`http://${host}`)) ? 'unchecked label' : undefined;
    }
    const holding = rules => Object.keys(rules).find(name => rules[name](url, text, base));
    if (ours === '') {
        return holding(refusals) ?? holding(idnaRefusals);
    }
    // Node drops an empty query that the standard copies from the base.
    if (ours === base && base === `${sent(url)}?` && /^(https?:)?(#|$)/i.test(text.replace(/[\0- ]/g, ''))) {
        return 'empty query';
    }
    const same = ours === sent(url) && credentials === (base ? '' : credentialsOf(url));
    return same && !holding(refusals) ? 'same' : undefined;
}

const lines = require('fs').readFileSync(0, 'latin1').split('\n');
const cases = (lines.length - 1) / 4;
const counts = {};
for (let index = 0; index < 4 * cases; index += 4) {
    const [base, bytes, ours, credentials] = lines.slice(index, index + 4);
    const text = utf8(bytes);
    const outcome = judge(base, text, ours, credentials) ?? 'FAULT';
    counts[outcome] = (counts[outcome] ?? 0) + 1;
    if (outcome === 'FAULT' && counts.FAULT <= 20) {
        console.error(JSON.stringify({base, text, ours, credentials, node: read(text, base)}));
    }
}
console.log(`node ${process.version}: ${JSON.stringify(counts)}`);
// A generator that made little but rubbish would prove nothing.
process.exitCode = counts.FAULT === undefined && counts.same > cases / 4 ? 0 : 1;
