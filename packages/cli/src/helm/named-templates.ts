import { DEFAULT_USER } from '../generate/deployment.js';

// The chart's functions. They hold nothing of one app, since the subcharts of an umbrella chart share their names.

/** `derivePlural`, in Helm's language. */
const PLURAL = `{{- define "kubewright.plural" -}}
{{- $singular := lower . -}}
{{- if regexMatch "([sxz]|[cs]h)$" $singular -}}{{ $singular }}es
{{- else if regexMatch "[^aeiou]y$" $singular -}}{{ trimSuffix "y" $singular }}ies
{{- else -}}{{ $singular }}s
{{- end -}}
{{- end -}}
`;

const IMAGE = `{{- define "kubewright.image" -}}
{{- if kindIs "map" .Values.image -}}
{{- required "Set image.repository, or image to a whole reference." .Values.image.repository -}}
{{- with .Values.image.tag }}:{{ . }}{{ end -}}
{{- with .Values.image.digest }}@{{ . }}{{ end -}}
{{- else -}}
{{- required "Set image." .Values.image -}}
{{- end -}}
{{- end -}}
`;

/** A uid that the installer has chosen stays, also on OpenShift. */
const POD_SECURITY_CONTEXT = `{{- define "kubewright.podSecurityContext" -}}
{{- $context := .Values.podSecurityContext | default dict -}}
{{- $found := .Capabilities.APIVersions.Has "security.openshift.io/v1" -}}
{{- $openshift := ternary $found .Values.openshift (kindIs "invalid" .Values.openshift) -}}
{{- if and $openshift (eq (toJson $context.runAsUser) "${DEFAULT_USER}") -}}
{{- $context = omit $context "runAsUser" -}}
{{- end -}}
{{- toJson $context -}}
{{- end -}}
`;

/** A constraint with no selector would count no pod. */
const SPREAD = `{{- define "kubewright.spread" -}}
{{- $all := list -}}
{{- range .constraints -}}
{{- $all = append $all (ternary . (merge (dict "labelSelector" $.selector) .) (hasKey . "labelSelector")) -}}
{{- end -}}
{{- toJson $all -}}
{{- end -}}
`;

const ENV = `{{- define "kubewright.env" -}}
{{- range .env -}}
{{- if has .name $.taken -}}
{{- fail (print "env sets " .name ", which the chart sets to agree with the roles. Use the value for it.") -}}
{{- end -}}
{{- end -}}
{{- toJson (.env | default list) -}}
{{- end -}}
`;

/** The value `namespaceSelector`, as `matchExpressions` alone and as the text that the operator reads. */
const SELECTOR = `{{- define "kubewright.selectorTerms" -}}
{{- $terms := list -}}
{{- range $key, $value := (.Values.namespaceSelector).matchLabels -}}
{{- $terms = append $terms (dict "key" $key "operator" "In" "values" (list $value)) -}}
{{- end -}}
{{- toJson (concat $terms ((.Values.namespaceSelector).matchExpressions | default list)) -}}
{{- end -}}

{{- define "kubewright.selector" -}}
{{- range $index, $term := include "kubewright.selectorTerms" . | fromJsonArray -}}
{{- if $index }},{{ end -}}
{{- if eq .operator "DoesNotExist" }}!{{ end }}{{ .key -}}
{{- if .values }} {{ lower .operator }} ({{ join "," .values }}){{ end -}}
{{- end -}}
{{- end -}}
`;

export const NAMED_TEMPLATES = [PLURAL, IMAGE, POD_SECURITY_CONTEXT, SPREAD, ENV, SELECTOR].join('\n');
