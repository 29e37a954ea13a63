use super::{cases, expected, text};
use crate::support::protos::{self, with_doubles};
use serde_json::json;
use toolset::syntax::mask::Mask;
use toolset::syntax::toolset::SchemaOptions;
use toolset::tools::message::{Numbers, Renderer, Request, read_mask};

#[test]
fn arguments() {
    for case in cases("arguments") {
        let (service, method) = text(&case, "method").split_once('/').unwrap();
        let api = protos::harbor(service);
        let method = api.service.method(method).unwrap();
        let options = SchemaOptions {
            mask: Mask::parse(case["field_mask"].as_str().unwrap_or_default()),
            ..SchemaOptions::default()
        };
        match Request::parse(&api.library, method, &options, text(&case, "arguments"), Numbers::AsWritten) {
            Err(problems) => {
                assert_eq!(expected(&case), "refused", "{case}: {problems:?}");
                assert!(problems.iter().all(|problem| !problem.path.is_empty()), "{case}: {problems:?}");
            }
            Ok(request) => {
                assert_eq!(with_doubles(&request.json), with_doubles(expected(&case)), "{case}");
                // Canonical JSON has no form for the path `*`.
                if request.json["mask"] != "*" {
                    assert_eq!(
                        with_doubles(&protos::decode(protos::descriptor(method.input.as_str()), &request.bytes)),
                        with_doubles(expected(&case)),
                        "{case}"
                    );
                }
            }
        }
    }
}

#[test]
fn read_masks() {
    let api = protos::harbor("Harbor");
    for case in cases("read-masks") {
        let method = api.service.method(text(&case, "method").split_once('/').unwrap().1).unwrap();
        let (library, response) = (&api.library, api.library.resolve_message(&method.output).unwrap());
        let value = library
            .decode(response, protos::encode(protos::descriptor(&response.full_name), &case["response"]))
            .unwrap();
        let masked =
            |mask| Renderer::new(library).message(response, &value, &read_mask::from_root(library, response, &mask));
        assert_eq!(
            &read_mask::parse(library, response, text(&case, "mask")).map_or(json!("refused"), masked),
            expected(&case),
            "{case}"
        );
    }
}
