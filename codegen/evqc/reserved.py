"""Words that C, C++ or a common platform header has claimed.

Users' code spells an argument by these lists, so adding a word that compiled before breaks that code.
A generated header hides other macros from itself instead: see may_be_macro.
Function-like macros such as `min` and `assert` are absent: they leave a member's name alone.
"""

from __future__ import annotations

import re

_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
    class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    contract_assert decltype default delete do double dynamic_cast else enum explicit export extern false
    float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or
    or_eq private protected public register reinterpret_cast requires restrict return short signed sizeof
    static static_assert static_cast struct switch template this thread_local throw true try typedef typeid
    typename typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq
"""
_C_LIBRARY = """
    NULL errno stdin stdout stderr complex imaginary noreturn math_errhandling I EOF BUFSIZ INFINITY NAN
    HUGE_VAL NDEBUG DEBUG SEEK_SET SEEK_CUR SEEK_END EXIT_SUCCESS EXIT_FAILURE CLOCKS_PER_SEC CHAR_BIT EDOM
    ERANGE EILSEQ EINVAL ENOMEM EIO SIGINT SIGTERM M_PI M_E DOMAIN OVERFLOW UNDERFLOW BYTE_ORDER BIG_ENDIAN
    LITTLE_ENDIAN size_t rsize_t ptrdiff_t max_align_t nullptr_t memcpy memset
"""
_UNIX = """
    unix linux i386 mips sparc sun powerpc PPC environ h_errno h_addr s_addr s6_addr sa_handler sa_sigaction
    si_pid si_uid si_addr si_status si_value si_band si_int si_ptr si_fd st_atime st_mtime st_ctime d_fileno
    None Bool Status True False Success Always Above Below Complex Convex Expose KeyPress KeyRelease
    ButtonPress ButtonRelease FocusIn FocusOut CurrentTime nil Nil YES NO
"""
_WINDOWS = """
    near far pascal cdecl _cdecl _pascal _stdcall _fastcall _asm _inline small hyper interface s_host s_net
    s_imp s_impno s_lh WIN32 WIN64 WINNT UNICODE NEAR FAR PASCAL CDECL CALLBACK WINAPI CONST VOID IN OUT
    OPTIONAL TRUE FALSE ERROR NO_ERROR DELETE IGNORE INFINITE ABSOLUTE RELATIVE TRANSPARENT OPAQUE ALTERNATE
    WINDING DIFFERENCE STRICT PURE THIS PLANES MAX_PATH
"""
_LOCALS = """
    args base bus copy count decoded error event handler handlers id in items members number out place reader
    target type unused user when writer
"""
_STANDARD_FAMILIES = re.compile(
    r"u?int(?:(?:_least|_fast)?(?:8|16|32|64)|ptr|max)_t"
    r"|(?:U?INT(?:(?:_LEAST|_FAST)?(?:8|16|32|64)|PTR|MAX)?|PTRDIFF|R?SIZE|SIG_ATOMIC|WINT|[SUW]?CHAR|U?SHRT"
    r"|U?L?LONG|FLT|L?DBL|RAND|PATH|NAME|FILENAME)_(?:MIN|MAX|WIDTH|C)"
    r"|(?:evqi?|EVQI?)_.*[^_]"
)
# Macros not in capitals that expand to something other than a name: Qt's, then POSIX's, then Windows'.
_OTHER_MACROS = re.compile(
    r"slots|signals|emit|forever"
    r"|(?:icmp6?|if[acr]|mld|nd|rr|s6|sa|sched|si|sigev|st|ut)_\w+|d_ino|msg_cbytes|nsaddr|hostalias"
    r"|(?:chx|cmb|ctl|edt|frm|grp|ico|lst|psh|rad|rct|scr|stc)[0-9]+|ctlFirst|ctlLast|exception_(?:code|info)"
    r"|cbNDRContext|tag_inner_PROPVARIANT|(?:c|dw|sz)_?[A-Z]{3}\w*|pshHelp|LPTx|\w*EEInfo\w+"
    r"|Exception(?:Collided|Continue|Execute|Nested)\w+|Rpc(?:Try|End)?Finally|Rpc(?:Try|End)Except"
    r"|GetExceptionInformation|(?!I_Rpc|CommDlg_|Shell_)[A-Z]\w*_\w*"
)
_IMPLEMENTATION = re.compile(r"_[A-Z_]")

KEYWORDS = frozenset(_KEYWORDS.split())
LOCALS = frozenset(_LOCALS.split())  # of generated code; they would hide an extern struct so named
_WORDS = KEYWORDS.union(_C_LIBRARY.split(), _UNIX.split(), _WINDOWS.split())


def is_claimed(word: str) -> bool:
    return word in _WORDS or _STANDARD_FAMILIES.fullmatch(word) is not None


def belongs_to_compiler(word: str) -> bool:
    """C keeps these for itself however they end, so a trailing `_` does not free them."""
    return _IMPLEMENTATION.match(word) is not None


def may_be_macro(word: str) -> str | None:
    """Where another header may have made this name a macro: anywhere, or outside Windows.

    Most of Windows' macros in mixed case turn one name into another, as GetMessage into GetMessageW. That is
    harmless, and code which uses the member expects it.
    """
    if word.isupper() or _OTHER_MACROS.fullmatch(word):
        return "anywhere"
    return "outside Windows" if word[0].isupper() else None
