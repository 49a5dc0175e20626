//! Programs that sum, encode or dump the bytes of a file.

use crate::model::access::Direction;
use crate::programs::Role::{Maybe, Read, Write};
use crate::programs::Syntax;
use crate::programs::program::{BSD, Program, bsd, program};

pub(super) const ROWS: &[Program] = &[
    program("sum cksum md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum b3sum", Read)
        .effects("inspect"),
    program("shasum", Read).options("a|algorithm= b|binary c|check t|text").effects("inspect"),
    program("base64 base32 basenc", Read)
        .options("w|wrap= o|output=write d|D|decode i|ignore-garbage")
        .effects("inspect"),
    program("xxd", Write)
        .options("c|cols= g= l|len= s|seek= o= n|name= a b e i p|ps|plain r u")
        .leading(&[Read])
        .dialects(&[bsd("p=?")])
        .syntax(Syntax::SingleDash)
        .effects("_ _ -> edit; inspect"),
    program("od", Read)
        .options("A|address-radix= j|skip-bytes= N|read-bytes= t|format= S= w|width=? v a b c d o x")
        .dialects(BSD)
        .effects("inspect"),
    program("hexdump", Read)
        .options("n|length= s|skip= e|format= f|format-file=read C v b c d o x")
        .dialects(BSD)
        .effects("inspect"),
    program("strings", Read)
        .options("n|bytes= t|radix= e|encoding= a|all")
        .dialects(BSD)
        .effects("... @* -> unsure; inspect"),
    program("nm", Read)
        .options("plugin=script f|format= t|radix= a A C D g j l r S u")
        .effects("... @* -> unsure; inspect"),
    program("size readelf objdump otool", Read)
        .options("plugin=script j|section= M= a A C D d f g h l L r s S t T u W x")
        .effects("... @* -> unsure; inspect"),
    // Without a second operand it writes beside the first.
    program("pdftotext", Write)
        .options("f= l= enc= layout raw q")
        .leading(&[Read])
        .syntax(Syntax::SingleDash)
        .effects(
            "only:-f|-l|-enc|-layout|-raw|-q _ - $ -> inspect; only:-f|-l|-enc|-layout|-raw|-q _ _ $ -> edit",
        ),
    program("openssl", Maybe(Direction::Read))
        .options(
            "in=read out=write keyout=write writerand=write key=read inkey=read CAfile=read \
             untrusted=read config=read engine= provider= inform= outform= checkend= nameopt= ext= \
             hmac= subj= addext= days= newkey= algorithm= pkeyopt= name=",
        )
        .syntax(Syntax::SingleDash)
        .depth(1)
        .shares_options()
        .mutates()
        .effects(
            "version|help|errstr|prime|ciphers only:-a|-d|-v|-s -> inspect;
            rand only:-hex|-base64|-out -> inspect;
            dgst|md5|sha1|sha256|sha384|sha512 only:-md5|-sha*|-hex|-binary|-r|-hmac|-out -> inspect;
            base64 only:-in|-out|-d|-e|-A -> inspect;
            verify only:-CAfile|-untrusted|-verbose|-show_chain -> inspect;
            x509|crl only:-in|-inform|-out|-outform|-noout|-text|-subject|-issuer|-dates|-startdate|\
             -enddate|-serial -> inspect;
            x509 only:-in|-inform|-noout|-subject|-dates|-checkend|-ext|-fingerprint|-sha*|-modulus|\
             -pubkey -> inspect;
            req -in only:-in|-noout|-text|-subject|-verify -> inspect;
            rsa|ec|dsa|pkey -text !-pubin -> reveal unsure;
            rsa|ec|dsa|pkey|pkcs8|pkcs12 !-out|-noout|-pubin|-pubout|-nokeys -> reveal unsure;
            genrsa|genpkey|ecparam|req -out only:-out|-keyout|-key|-new|-newkey|-x509|-nodes|-noenc|\
             -days|-subj|-addext|-sha* -> edit",
        ),
];
