import { ownEndpoint } from "../src/platform/browser/endpoint.ts";
import { servePdf } from "../src/platform/pdf-thread.ts";

servePdf(ownEndpoint());
