//! Every difference between PHP versions that the model follows, each named once.

use std::fmt;

/// A `PHP_VERSION_ID`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Version(pub u32);

impl Version {
    fn branch(self) -> u32 {
        self.0 / 100
    }

    /// Whether the model has rules for this version.
    pub fn is_known(self) -> bool {
        (802..=805).contains(&self.branch())
    }

    /// The release of the same branch that the tests run on.
    pub fn tested_release(self) -> Option<Self> {
        [Self(80237), Self(80429), Self(80509)].into_iter().find(|tested| tested.branch() == self.branch())
    }

    /// Whether this has a change that came with `releases`: one for each branch that got it late, oldest first.
    fn has(self, releases: &[u32]) -> bool {
        releases.iter().rfind(|&&first| first / 100 <= self.branch()).is_some_and(|&first| self.0 >= first)
    }
}

/// Declares a method for each difference, true from the given releases on.
macro_rules! differences {
    ($(#[doc = $doc:literal] $name:ident: $($since:literal)|+,)*) => {
        #[test]
        fn the_manual_lists_each_difference() {
            let rows = include_str!("../../docs/model.md").lines().filter(|line| line.starts_with("| 8."));
            let mut differences = [$((vec![$(Version($since)),+], $doc)),*];
            differences.sort_by_key(|(since, _)| since[0]);
            let differences = differences.map(|(since, doc)| {
                let since: Vec<_> = since.iter().map(|release| release.to_string().replace(".0", "")).collect();
                format!("| {} |{doc} |", since.join(", "))
            });
            assert_eq!(rows.collect::<Vec<_>>(), differences);
        }

        impl Version {
            $(#[doc = $doc] pub fn $name(self) -> bool {
                self.has(&[$($since),+])
            })*
        }
    };
}

differences! {
    /// An assignment copies its result before it releases the old value.
    releases_after_copying_result: 80300,
    /// After `$a = []; $a[-5] = …`, the next key is -4.
    continues_negative_keys_of_empty_array: 80300,
    /// A `foreach` by reference keeps its place in a copy of its array.
    copies_loop_positions: 80300,
    /// Removing the last elements moves a `foreach` by reference back, so it sees what is appended.
    clamps_loop_positions: 80300,
    /// A `WeakMap` value that alone holds its key is garbage.
    collects_weak_map_entries: 80300,
    /// `__clone` may assign each readonly property once.
    lets_clone_reinitialize: 80300,
    /// The exception handler is unset while it runs, and also serves during shutdown.
    suspends_exception_handler: 80300,
    /// Messages say `true` or `false` where they said `bool`, and some are reworded.
    names_values_in_errors: 80300,
    /// Messages name the type of an illegal offset.
    names_illegal_offsets: 80300,
    /// A `__get` result of the wrong type has a message of its own.
    blames_getter_for_types: 80300,
    /// `[...$list]` sizes the new array in one step.
    unpacks_lists_at_once: 80300,
    /// `$o->missing += 1` warns before it creates the property.
    warns_before_creating_properties: 80300,
    /// Traces name an enum case.
    names_enum_cases: 80400,
    /// `gc_status()` has times and flags.
    reports_collector_times: 80300,
    /// `get_class()` without an argument is deprecated.
    deprecates_bare_get_class: 80300,
    /// The closure of a missing method takes named arguments.
    wraps_missing_methods_variadically: 80300,
    /// `E_USER_ERROR` is deprecated.
    deprecates_user_errors: 80400,
    /// The warning for an undefined variable does not cut its name at a zero byte.
    prints_whole_variable_names: 80400,
    /// The error for `...` names what was given.
    names_unpacked_type: 80400,
    /// An unhandled `match` names an enum case.
    names_unmatched_enums: 80400,
    /// Comparing a cycle throws, where it was fatal.
    throws_on_recursive_comparison: 80400,
    /// A readonly property is `protected(set)`.
    lets_subclasses_initialize_readonly: 80400,
    /// A write into a readonly array is reported as indirect.
    calls_readonly_writes_indirect: 80400,
    /// A finished generator holds its closure until it is freed.
    generators_keep_their_closure: 80400,
    /// `var_dump` gives a closure's name, file and line.
    shows_where_closures_are_written: 80400,
    /// `array_merge` and its kin turn a temporary argument into their result.
    reuses_temporary_arrays: 80300,
    /// `array_shift` moves its result out, so that does not become a possible root.
    shifts_by_moving: 80400,
    /// `array_pop` moves its result out, so that does not become a possible root.
    pops_by_moving: 80404,
    /// The error for a closed stream names the argument.
    names_closed_streams: 80500,
    /// `array_splice` moves a loop off a removed element only in a packed array.
    leaves_loops_on_holes: 80300,
    /// `array_sum` and `array_product` warn of what is no number.
    warns_of_unsummable_values: 80300,
    /// `array_map`, `usort` and their kin do not hold an element while their callback runs.
    lends_elements_to_callbacks: 80500,
    /// `==` and `<=>` hold two arrays or objects while they compare them, so both become possible roots.
    holds_compared_values: 80412,
    /// `array_map` over several empty arrays gives one that is not packed.
    allocates_zipped_arrays_lazily: 80300,
    /// `array_multisort` holds its arrays while it sorts, so they become possible roots.
    holds_multisorted_arrays: 80424,
    /// A collection first takes the live temporaries out of the root buffer.
    unbuffers_temporaries_first: 80406,
    /// `array_splice` holds its array while destructors may run.
    holds_spliced_arrays: 80413,
    /// The compiled `count` holds an object while its method runs.
    holds_counted_objects: 80421,
    /// A trace shares the name of a function that is called without a frame, where it copied it.
    shares_frameless_names: 80500,
    /// Null as an array key is deprecated.
    deprecates_null_as_key: 80500,
    /// The warning for a constant defined twice announces an error.
    deprecates_redefining_constants: 80500,
    /// `[$a] = 1` warns.
    warns_when_destructuring_scalars: 80500,
    /// The errors of `clone` are those of a function.
    clone_is_a_function: 80500,
    /// Enum cases are not collectable.
    never_collects_enums: 80500,
    /// `f(...)` without an object is not collectable.
    never_collects_static_wrappers: 80500,
    /// An enum case equals `true`.
    compares_enums_with_bools: 80500,
    /// `zend.exception_ignore_args` hides the value of an unhandled `match`.
    hides_unmatched_values: 80405,
    /// A missing trait throws, where it was fatal.
    throws_for_missing_trait: 80500,
    /// A shutdown function holds its closure and object, not the callable as given.
    resolves_shutdown_functions: 80500,
    /// `var_dump` makes each array that it prints a possible root.
    dumping_buffers_arrays: 80414,
    /// `debug_zval_dump` says which arrays are packed.
    dumps_array_layout: 80400,
    /// The object is held while a value is converted for its typed property.
    holds_object_while_converting: 80300,
    /// A generator counts as running while it advances the iterator of a `yield from`.
    runs_while_advancing_iterator: 80412,
    /// `.=` holds its string while the other operand is converted.
    holds_string_while_converting: 80300,
    /// A default argument with `new` in it is evaluated at every call, whatever it gives.
    repeats_new_in_defaults: 80300,
    /// The error for a `never` method that returns calls it a method.
    names_never_returning_methods: 80400,
    /// `call_user_func` also rejects a callable whose deprecation throws.
    rejects_callables_after_throwing: 80421,
    /// The compiler and the linker keep their warnings, which hold the file's name, until they have finished.
    delays_linking_errors: 80500,
    /// A warning from a class's constant expression names the expression's line.
    locates_constant_warnings: 80300,
    /// `__clone` runs without an extra hold on the copy.
    clone_borrows_copy: 80500,
    /// A user constant holds the name of its file.
    constants_hold_their_file: 80500,
    /// A library function nulls a variable before the destructor of its old value runs.
    nulls_before_destructing: 80500,
    /// A failed `+=` or the like resets a typed reference only where its type has `int` or `float`.
    resets_only_numbers: 80500,
    /// The object is held while `__unset` runs.
    unset_holds_object: 80421,
    /// A fatal error takes a backtrace, and prints it.
    traces_fatal_errors: 80500,
    /// `static $a` makes its reference before it releases the old value of `$a`.
    binds_static_before_releasing: 80408,
    /// The collector passes over strings and resources, so `gc_collect_cycles()` does not count them.
    collector_skips_strings: 80500,
    /// `isset` does not hold a property's name while `__isset` runs.
    isset_borrows_name: 80400,
    /// An abstract `__callStatic` cannot be called.
    rejects_abstract_fallbacks: 80405,
    /// A protected property is shared by all heirs of the class that first declared it.
    scopes_properties_by_origin: 80412,
    /// `...` takes an iterator's numeric string key for an integer.
    unpacks_numeric_keys_by_position: 80412,
    /// A trace shows extra named arguments only for a variadic parameter, and hides them if that is sensitive.
    hides_named_secrets: 80416,
    /// A lone backslash is not autoloaded.
    skips_loading_empty_names: 80426 | 80511,
    /// `array_unique` stops comparing once its sort has thrown.
    abandons_unique_after_throwing: 80414,
    /// `compact` stops at its first exception.
    abandons_compact_after_throwing: 80425 | 80510,
    /// `array_keys` of an empty array gives `[]`, where it gave its argument.
    lists_no_keys_afresh: 80426 | 80511,
    /// `implode` and `str_replace` hold their arrays while they convert, so those become possible roots.
    holds_stringified_arrays: 80426 | 80511,
    /// A nested `yield from` neither skips nor repeats the value at which its generator rests.
    tracks_each_delegator: 80426 | 80511,
    /// The collector puts a garbage object's table of properties or variables in the root buffer too.
    gathers_tables: 80427 | 80512,
    /// `array_map` over several empty arrays gives a packed one again.
    packs_zipped_arrays: 80427 | 80512,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0 / 10_000, self.0 / 100 % 100, self.0 % 100)
    }
}

#[test]
fn a_late_change_is_missing_from_the_early_releases_of_each_branch() {
    let releases = [80237, 80425, 80426, 80509, 80511, 80600];
    assert_eq!(releases.map(|id| Version(id).has(&[80426, 80511])), [false, false, true, false, true, true]);
    assert_eq!(releases.map(|id| Version(id).has(&[80426])), [false, false, true, true, true, true]);
}
